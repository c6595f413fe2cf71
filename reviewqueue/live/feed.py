"""Follows the event table for the sockets of this process. It exists only while one of them is open."""

import asyncio
import logging
import math
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import current_process

from channels.db import database_sync_to_async
from django.db.models import Max
from django.http import Http404
from django.utils import timezone

from reviewqueue.live.audience import Audience
from reviewqueue.live.painter import Fragments, Painter, QueueScreen
from reviewqueue.live.screens import Drawing, Screen
from reviewqueue.viewers import Viewer
from trident import bells
from trident.accounts.clock import zone_of
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.jobs.models import Event
from trident.projects.models import Project
from trident.supplies.known import Known, known_secrets, with_supplies

log = logging.getLogger(__name__)

# Seconds. POLL covers a lost ring and a snooze that ends, TICK a growing log, and REFRESH whatever else changes on a
# run's page with no event. A page that hears nothing for much longer than HEARTBEAT says that it is offline.
TICK, POLL, HEARTBEAT, REFRESH = 1.0, 5.0, 9.0, 30.0
SLOT = TICK / 4
# The longest rest between the rounds of a burst.
PAUSE = 0.1
# Close codes. The browser connects again after the second, but not after the first.
REFUSED, FAILED = 4403, 1011

_supplied = prepared(lambda: with_supplies(Project.objects.all()))


@dataclass(eq=False)
class Watcher:
    """One socket's side of the feed. It holds only the newest fragments, so a slow reader builds no backlog."""

    screen: Screen | QueueScreen
    session: str
    fragments: Fragments = field(default_factory=dict)
    viewer: Viewer | None = None
    secrets: Known = field(default_factory=Known)
    close_code: int | None = None
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    # When to draw it again even if no event comes, and when to send it a heartbeat.
    due: float = 0
    beat: float = 0


class Round:
    """One drawing of every screen that may have changed."""

    def __init__(self, watchers: list[Watcher], jobs: set[int], audience: Audience) -> None:
        self._jobs, self._now = jobs, time.monotonic()
        self._viewers = audience.viewers({watcher.session for watcher in watchers})
        self._painter = Painter({each.screen.card for each in watchers if isinstance(each.screen, QueueScreen)})
        self._holder, self._drawing = cache(audience.holder), cache(_drawing)
        self._supplied, self._secrets = cache(_supplied), cache(known_secrets)

    def has_news_for(self, watcher: Watcher) -> bool:
        """Brings the watcher up to date. One screen that fails must not hold up the others."""
        before = watcher.fragments
        try:
            watcher.fragments = self._fragments(watcher)
        except Http404:
            watcher.close_code = REFUSED
        except Exception:
            log.exception("Could not draw %s.", watcher.screen)
            watcher.close_code = FAILED
        if watcher.close_code:
            watcher.due = self._now + REFRESH
        elif watcher.fragments == before and watcher.beat > self._now:
            return False
        watcher.beat = self._now + HEARTBEAT
        return True

    def _fragments(self, watcher: Watcher) -> Fragments:
        screen, viewer, own = watcher.screen, self._viewers.get(watcher.session), watcher.fragments
        if viewer is None:
            raise Http404
        watcher.secrets = self._secrets(tuple(filter(viewer.may_see, self._supplied())))
        if isinstance(screen, QueueScreen):
            own, watcher.due = self._painter.screen(screen, viewer), math.inf
        elif watcher.due <= self._now or viewer != watcher.viewer or screen.shows_any(self._jobs):
            watcher.viewer = viewer
            drawing = self._drawing(screen, self._holder(watcher.session))
            own, watcher.due = {**drawing.fragments}, _next_tick(self._now) if drawing.ticks else self._now + REFRESH
        return own | self._painter.frame(viewer)


def _next_tick(now: float) -> float:
    """Ticks fall on a few moments of each second, so that the screens share their rounds."""
    return math.ceil((now + TICK) / SLOT - 0.5) * SLOT


def _drawing(screen: Screen, actor: User | None) -> Drawing:
    if actor is None:
        raise Http404
    with timezone.override(zone_of(actor)):
        return screen.draw(actor)


class Feed:
    def __init__(self) -> None:
        self._watchers: set[Watcher] = set()
        self._task: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()
        self._seen: int | None = None
        self._audience = Audience()
        # When to look at every screen. Until then only those are drawn that are new or due.
        self._poll = 0.0

    def join(self, watcher: Watcher) -> None:
        self._watchers.add(watcher)
        if self._task is None or self._task.done():
            self._woken, self._seen, self._poll = asyncio.Event(), None, 0
            self._task = asyncio.create_task(self._follow())
        self._woken.set()

    def leave(self, watcher: Watcher) -> None:
        self._watchers.discard(watcher)
        if not self._watchers:
            self._woken.set()

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            with closing(bells.Bell(bells.EVENTS, current_process().name)) as bell:
                loop.add_reader(bell, self._answer, bell)
                try:
                    while self._watchers:
                        await self._round()
                finally:
                    loop.remove_reader(bell)
        except Exception:
            log.exception("Live pages could not follow the events.")
            for watcher in self._watchers:
                watcher.close_code = FAILED
                watcher.changed.set()

    def _answer(self, bell: bells.Bell) -> None:
        bell.clear()
        self._poll = 0
        self._woken.set()

    async def _round(self) -> None:
        """The first event of a burst is drawn at once. Resting as long as that took leaves time for requests."""
        self._woken.clear()
        started = time.monotonic()
        if polls := self._poll <= started:
            self._poll = started + POLL
        watchers = [watcher for watcher in self._watchers if polls or watcher.due <= started]
        for watcher in await database_sync_to_async(self._redraw)(watchers, polls):
            watcher.changed.set()
        await asyncio.sleep(min(time.monotonic() - started, PAUSE))
        soonest = min((watcher.due for watcher in self._watchers), default=0)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), min(soonest, self._poll) - time.monotonic())

    def _redraw(self, watchers: list[Watcher], polls: bool) -> list[Watcher]:
        jobs = self._changed_jobs() if polls else set()
        return list(filter(Round(watchers, jobs, self._audience).has_news_for, watchers))

    def _changed_jobs(self) -> set[int]:
        """Read before drawing, so that an event during a round brings another round."""
        if self._seen is None:
            self._seen = Event.objects.aggregate(last=Max("pk", default=0))["last"]
        events = dict(Event.objects.filter(pk__gt=self._seen).values_list("pk", "job"))
        self._seen = max(events, default=self._seen)
        return set(events.values())


FEED = Feed()
