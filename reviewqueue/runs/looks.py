"""What a person has seen of a run's change."""

from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.db.models import F, QuerySet

from reviewqueue.runs.diff.comparison import Comparison
from reviewqueue.runs.diff.files import File
from reviewqueue.runs.models import Look, Viewed
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.pipeline.models import Run
from trident.vcs.mirror import Mirror

_replay = lru_cache(maxsize=64)(Mirror.replay)


@dataclass(frozen=True)
class Since:
    """From the work that was seen, put on the run's present start, to its present head."""

    comparison: Comparison
    seen: str
    target_moved: bool
    # The old work no longer fits there, so the old side holds git's markers.
    conflicted: bool


def since_last_look(actor: User, change: Comparison) -> Since | None:
    look = _looks.first(change.run.pk, actor.pk)
    if look is None or not _is_present(change):
        return None
    start, head = look.start, look.head
    if (start, head) == (change.old, change.new):
        start, head = look.earlier_start, look.earlier_head
    if not head:
        return None
    moved, replayed = start != change.old, _replay(change.mirror, start, head, change.old)
    comparison = Comparison(change.run, replayed.tree if moved else head, change.new, is_since=True)
    return Since(comparison, head, target_moved=moved, conflicted=bool(replayed.conflicts))


def record_look(actor: User, change: Comparison) -> None:
    """The look before it is kept, so that the comparison stays until the run changes again."""
    last = _looks.first(change.run.pk, actor.pk)
    if not _is_present(change) or not change.files or (last and (last.start, last.head) == (change.old, change.new)):
        return
    looks = Look.objects.filter(run=change.run, person=actor)
    seen = {"start": change.old, "head": change.new}
    with transaction.atomic():
        Look.objects.get_or_create(run=change.run, person=actor, defaults=seen)
        looks.exclude(**seen).update(earlier_start=F("start"), earlier_head=F("head"), **seen)


@prepared
def _looks(run: int, person: int) -> QuerySet[Look]:
    return Look.objects.filter(run=run, person=person)


def _is_present(change: Comparison) -> bool:
    return (change.old, change.new) == (change.run.start, change.run.head)


def set_viewed(actor: User, run: Run, file: File, *, viewed: bool) -> None:
    if viewed:
        Viewed.objects.get_or_create(run=run, person=actor, mark=file.mark)
    else:
        Viewed.objects.filter(run=run, person=actor, mark=file.mark).delete()
