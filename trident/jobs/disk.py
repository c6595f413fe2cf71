"""Keeping the data folder within its disk. Unsaved work, commits and receipts are never touched."""

import shutil
import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from trident.folders import remove
from trident.hosts.courier import discard_strays
from trident.hosts.identity import HOST
from trident.jobs.models import Attempt, Checkout, Hold, Job

TRIMMED = "This log was removed after {days:g} days."
BATCH = 500
KEEP_CHECKOUT_SECONDS = 48 * 3600


def is_low() -> bool:
    return shutil.disk_usage(settings.TRIDENT_HOME.root).free < settings.TRIDENT_MIN_FREE_MB * 2**20


def reclaim() -> None:
    """A background task. On a low disk every checkout goes that nothing is using."""
    idle_since = time.time() - (0 if is_low() else KEEP_CHECKOUT_SECONDS)
    for checkout in _unused().select_related("project"):
        folder = checkout.slot.path
        if folder.exists() and folder.stat().st_mtime < idle_since:
            with transaction.atomic():  # So that no job borrows it in between.
                if _unused().filter(pk=checkout.pk).update(ready=""):
                    folder.rename(settings.TRIDENT_HOME.discarded / f"{checkout.pk}-{time.time_ns()}")
    for folder in settings.TRIDENT_HOME.discarded.iterdir():
        remove(folder)
    _trim_logs()
    discard_strays()


def _unused() -> QuerySet[Checkout]:
    at_work = Attempt.objects.filter(state=Attempt.State.RUNNING).values("checkout")
    waiting = Hold.objects.filter(kind__in=Hold.FOR_PEOPLE).values("job")
    return Checkout.objects.filter(Q(job=None) | Q(job__in=waiting), host=HOST, unsaved=False).exclude(pk__in=at_work)


def _trim_logs() -> None:
    """The output of the last round's checks and proofs stays, since the receipt shows it."""
    days = settings.TRIDENT_KEEP_LOG_DAYS
    ended = {"job__state": Job.State.FINISHED, "job__changed__lt": timezone.now() - timedelta(days=days)}
    evidence = Q(role__in=[Attempt.CHECK, Attempt.PROOF], round=F("job__round"))
    old = list(Attempt.objects.filter(trimmed=False, **ended).values_list("pk", flat=True)[:BATCH])
    if old:
        Attempt.objects.filter(pk__in=old).exclude(evidence).update(log=TRIMMED.format(days=days), input="")
        Attempt.objects.filter(pk__in=old).update(trimmed=True)
