"""django-q2, crash-only.

The stock sentinel replaces a dead member, but a member killed while it holds a queue's lock wedges the rest. Here any
death ends the whole cluster, the launcher starts another, and that one finds its work in the database.
"""

import logging
import multiprocessing
import uuid
from collections.abc import Callable
from multiprocessing.connection import wait

from django.conf import settings
from django_q.cluster import Sentinel

from trident.vcs.mirror import Mirror
from trident.worker.broker import WakingBroker
from trident.worker.sweep import Sweep

log = logging.getLogger(__name__)
SWEEP_SECONDS = 1.0


class CrashOnly(Sentinel):
    def __init__(self, broker: WakingBroker, ready: Callable[[], None]) -> None:
        self.ready = ready
        super().__init__(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), broker)  # type: ignore[no-untyped-call]

    def guard(self) -> None:
        members = [member.sentinel for member in (*self.pool, self.monitor, self.pusher) if member]
        sweep = Sweep()
        sweep()
        self.ready()
        while not wait(members, SWEEP_SECONDS):
            sweep()
        log.warning("A member of the cluster has ended, so the cluster starts again.")


def run_cluster(ready: Callable[[], None]) -> None:
    for path in settings.TRIDENT_HOME.mirrors.iterdir():
        Mirror(path).clear_stale_locks()
    broker = WakingBroker()
    broker.free_leases()
    CrashOnly(broker, ready)
