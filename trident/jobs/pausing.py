"""An admin's pause. Processes at work finish and are saved, but no job takes another step."""

from django.db import transaction

from trident import bells
from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.audit.log import record
from trident.jobs.models import Event, Hold, Job, Pause
from trident.jobs.state import wake


def paused_by() -> str:
    return Pause.objects.values_list("by", flat=True).first() or ""


def is_just_restored() -> bool:
    """It may be a rehearsal, or know of people who have since left, so it tells no one anything yet."""
    return Pause.objects.filter(after_restore=True).exists()


def keeps_out(person: User) -> bool:
    restore = Pause.objects.filter(after_restore=True).first()
    return restore is not None and not (person.is_admin and restore.open_to in ("", person.username))


@transaction.atomic
def pause_after_restore(actor: User, open_to: str) -> None:
    pause(actor)
    Pause.objects.update(after_restore=True, open_to=open_to)


@transaction.atomic
def pause(actor: User) -> None:
    require_admin(actor)
    if Pause.objects.get_or_create(pk=1, defaults={"by": actor.username})[1]:
        _tell_jobs(actor, "paused", waking=Hold.IN_LINE)


@transaction.atomic
def unpause(actor: User) -> None:
    require_admin(actor)
    if Pause.objects.all().delete()[0]:
        _tell_jobs(actor, "unpaused", waking=(Hold.Kind.PAUSED,))


def _tell_jobs(actor: User, event: str, waking: tuple[Hold.Kind, ...]) -> None:
    record(actor, f"instance.{event}", "All work")
    active = Job.objects.filter(state=Job.State.ACTIVE).values_list("pk", flat=True)
    Event.objects.bulk_create(Event(job_id=job, kind=event, actor=actor.username) for job in active)
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))
    for job in Hold.objects.filter(kind__in=waking).order_by("job").values_list("job", flat=True):
        wake(job)
