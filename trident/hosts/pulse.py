"""A host's sign of life, and its watch over the others. It has a thread of its own, so no slow work delays it."""

import logging
import time
from threading import Thread

from django.conf import settings
from django.db import DatabaseError
from django.db.models.functions import Now
from django.utils import timezone
from django_q.tasks import async_task

from trident.hosts import fitness, loss
from trident.hosts.courier import DatabaseCourier
from trident.hosts.fence import GivenUp
from trident.hosts.identity import HOST
from trident.hosts.joining import Unwelcome, require_same_version
from trident.hosts.models import Host, Parcel
from trident.jobs.state import has_backlog
from trident.locks import is_locked, locked
from trident.projects.models import Project
from trident.vcs.git import GitError

log = logging.getLogger(__name__)
BEAT_SECONDS = min(settings.TRIDENT_HOST_TIMEOUT / 12, 2.0)
TEND_SECONDS = 30
# Looking over every project and agent may take this much of a core, so with very many it skips beats.
INVENTORY_SHARE = 0.02


class Pulse(Thread):
    """It ends when this host must stop working, and the cluster with it."""

    def __init__(self, term: int) -> None:
        super().__init__(name="pulse", daemon=True)
        self._term = term
        self._next_tending = self._next_inventory = 0.0
        self._tended: object = None
        self._look()
        self._awake_since = self._last = self.here.seen

    def run(self) -> None:
        try:
            while True:
                self._beat()
                time.sleep(BEAT_SECONDS)
        except (DatabaseError, Unwelcome) as error:
            log.warning("This host stops working for now. %s", error)

    def _beat(self) -> None:
        facts = fitness.room() | self._inventory() | {"clock_ahead": self.here.clock_ahead}
        if not Host.objects.filter(key=HOST, term=self._term).update(seen=Now(), **facts):
            raise GivenUp
        hosts = self._look()
        if not self.here.address:
            require_same_version(hosts)
        if self._has_kept_watch():
            loss.give_up_the_silent(self.here.seen)
        for host in Host.objects.filter(lost=True):
            loss.take_over(host)
        loss.take_tasks()
        if len(hosts) > 1:
            self._tend_mirrors(hosts)

    def _inventory(self) -> dict[str, object]:
        if time.monotonic() < self._next_inventory:
            return {}
        before = time.thread_time()
        found = fitness.equipment()
        self._next_inventory = time.monotonic() + (time.thread_time() - before) / INVENTORY_SHARE
        return found

    def _look(self) -> list[Host]:
        before = timezone.now()
        hosts = list(Host.objects.timed())
        here = next(host for host in hosts if host.is_here)
        # The database read its clock at some time during the query.
        now = here.seen + here.silence
        here.clock_ahead = (min(max(now, before), timezone.now()) - now).total_seconds()
        answering = [host for host in hosts if host.is_here or not (host.lost or host.is_silent)]
        self.here, self.leads = here, min(answering, key=lambda host: (host.draining, not host.address)).is_here
        return hosts

    def _has_kept_watch(self) -> bool:
        """Only then is another's silence its own, and not that of the database or of this host. Silence is measured by
        the database's clock, so the watch is too: a jump of that clock, or a sleep of all machines, breaks it."""
        now = self.here.seen
        if abs(now - self._last).total_seconds() > settings.TRIDENT_HOST_TIMEOUT / 2:
            self._awake_since = now
        self._last = now
        return (now - self._awake_since).total_seconds() > settings.TRIDENT_HOST_TIMEOUT

    def _tend_mirrors(self, hosts: list[Host]) -> None:
        """At once when there is a new host, project or mirror, and otherwise now and then."""
        known = len(hosts), Project.objects.count(), Parcel.objects.filter(whole=True).count()
        is_due = known != self._tended or (time.monotonic() > self._next_tending and not has_backlog())
        if is_due and not is_locked(settings.TRIDENT_HOME.lock("tending")):
            self._tended, self._next_tending = known, time.monotonic() + TEND_SECONDS
            async_task(f"{__name__}.tend_mirrors")


def tend_mirrors() -> None:
    """A background task, so that neither a page nor a job has much to wait for."""
    with locked(settings.TRIDENT_HOME.lock("tending")):
        for name, key, tip in Project.objects.values_list("name", "key", "tip"):
            try:
                DatabaseCourier(key).introduce(tip)
                DatabaseCourier(key).catch_up()
            except (GitError, OSError) as error:
                log.error("The mirror of %s could not be kept like the other hosts': %s", name, error)
