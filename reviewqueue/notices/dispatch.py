"""The service that sends notices. It runs beside the cluster, so no run ever waits for it."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.db import transaction
from django.db.models import F, Min
from django.utils import timezone

from reviewqueue.notices.courier.parcel import Outcome
from reviewqueue.notices.digests import queue_digests
from reviewqueue.notices.following import follow, last_followed, mark_stale
from reviewqueue.notices.gathering import Batch, gather
from reviewqueue.notices.models import Destination, Notice, Preferences
from reviewqueue.notices.sending import DEADLINE_SECONDS, record, send
from trident.hosts.fence import sole_service
from trident.jobs.models import Decision
from trident.jobs.pausing import is_just_restored

TICK_SECONDS = 1
# Starts are limited, and not the number under way, so a service that hangs takes no one's turn.
STARTS_PER_TICK = 4
GATHER = timedelta(seconds=3)
SPACING = timedelta(seconds=30)
RETRY_DELAYS = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 60)]


def run_notices(ready: Callable[[], None]) -> None:
    last_followed()
    ready()
    with sole_service("notices"):
        dispatcher = Dispatcher()
        while True:
            time.sleep(TICK_SECONDS)
            dispatcher.tick(timezone.now())


class Dispatcher:
    def __init__(self) -> None:
        self._cursor = last_followed()
        self._threads = ThreadPoolExecutor(STARTS_PER_TICK * DEADLINE_SECONDS // TICK_SECONDS)
        self._next_look = datetime.min.replace(tzinfo=UTC)
        self.under_way: dict[int, tuple[Batch, Future[Outcome]]] = {}

    def tick(self, now: datetime) -> None:
        before, self._cursor = self._cursor, follow(self._cursor, now)
        if self._cursor == before and now < self._next_look and not self.under_way:
            return
        if now >= self._next_look:
            queue_digests(now)
        for pk, (batch, sending) in list(self.under_way.items()):
            if sending.done():
                del self.under_way[pk]
                _finish(pk, batch, sending.result(), now)
        for destination, batch in islice(self._due(now), STARTS_PER_TICK):
            self.under_way[destination.pk] = batch, self._threads.submit(send, destination, batch.message)

    def _due(self, now: datetime) -> Iterator[tuple[Destination, Batch]]:
        pending = Notice.objects.filter(state__in=[Notice.State.WAITING, Notice.State.STALE])
        oldest = dict(pending.values_list("destination").annotate(Min("since")))
        # Quiet hours end on the minute, and a person may change them at any time.
        self._next_look = now.replace(second=0, microsecond=0) + timedelta(minutes=1)
        if oldest and is_just_restored():
            return
        idle = Destination.objects.filter(pk__in=oldest.keys() - self.under_way.keys()).select_related("owner")
        for destination in idle.order_by("failures", F("not_before").asc(nulls_first=True)):
            due = max(oldest[destination.pk] + GATHER, destination.not_before or now)
            if due > now:
                self._next_look = min(self._next_look, due)
            elif destination.owner and Preferences.of(destination.owner).is_quiet(now):
                continue
            elif batch := gather(destination, now):
                yield destination, batch


@transaction.atomic
def _finish(pk: int, batch: Batch, outcome: Outcome, now: datetime) -> None:
    """Notices change only after the send, so a crash may repeat a message but cannot lose one."""
    stored = Destination.objects.filter(pk=pk)
    if (destination := stored.first()) is None:
        return
    if outcome.result == "sent":
        record(destination, outcome, now)
        stored.update(not_before=now + SPACING)
        done = Notice.objects.filter(pk__in=batch.done)
        # A decision may have been undone while the word that it had closed was on the way.
        done.filter(decision__state=Decision.State.OPEN).update(state=Notice.State.WAITING, since=now)
        done.exclude(decision__state=Decision.State.OPEN).delete()
        Notice.objects.filter(pk__in=batch.shown).update(state=Notice.State.SHOWN)
        mark_stale(now)  # A decision may have closed while its notice was on the way.
    elif outcome.result == "failed" and destination.failures < len(RETRY_DELAYS):
        record(destination, outcome, now, "Trident will try again.")
        stored.update(failures=destination.failures + 1, not_before=now + RETRY_DELAYS[destination.failures])
    else:
        record(destination, outcome, now, "The notice was not delivered.")
        stored.update(failures=0, not_before=now + SPACING)
        Notice.objects.filter(pk__in=batch.shown + batch.done).delete()
