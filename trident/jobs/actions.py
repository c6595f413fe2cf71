"""What a person can do to a job."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from trident.accounts.models import User
from trident.agents.text import storable
from trident.errors import Conflict
from trident.jobs.models import Action, Attempt, Decision, Hold, Job
from trident.jobs.state import change
from trident.jobs.waiting import WAITING_FOR, set_hold, withdraw
from trident.projects.models import Role

MAX_MESSAGE = 20_000
NEEDS_WORDS = {Action.REQUEST_CHANGES: "Say what should change.", Action.ANSWER: "Write an answer."}


@transaction.atomic
def decide(actor: User, decision: Decision, action: str, message: str = "") -> Decision:
    assert decision.job_id is not None
    job = _current(actor, decision.job_id)
    decision = Decision.objects.get(pk=decision.pk)
    if decision.state != Decision.State.OPEN:
        raise Conflict(why_closed(decision))
    if action not in decision.offers:
        raise ValidationError(f"A {decision.kind} decision offers: {', '.join(decision.offers)}.")
    message = storable(message.replace("\r\n", "\n")).strip()
    if len(message) > MAX_MESSAGE:
        raise ValidationError(f"A message holds at most {MAX_MESSAGE:,} characters; this one has {len(message):,}.")
    if not message and action in NEEDS_WORDS:
        raise ValidationError(NEEDS_WORDS[Action(action)])

    data = {"kind": decision.kind, "action": action, "message": message}
    with change(job, "decided", data, actor=actor.username, faults=0):
        decision.action, decision.message = action, message
        decision.decided_by, decision.decided = actor.username, timezone.now()
        if action == Action.PARK:
            decision.state = Decision.State.PARKED
            set_hold(job, Hold.Kind.PARKED, f"Parked by {actor.username}.")
        else:
            decision.state = Decision.State.SETTLED
            _start_afresh(job)
        decision.save()
    return decision


def why_closed(decision: Decision) -> str:
    match decision.state:
        case Decision.State.SETTLED:
            return f"{decision.decided_by} has already settled this decision ({decision.action.replace('_', ' ')})."
        case Decision.State.PARKED:
            return f"{decision.decided_by} has parked this decision. Resume the run to decide it."
    return "This decision was withdrawn, because the run was stopped or has changed."


@transaction.atomic
def stop(actor: User, job: Job) -> None:
    """The worker then ends the job's processes and saves their work."""
    job = _current(actor, job.pk)
    if job.state == Job.State.STOPPED:
        return
    require_unfinished(job)
    with change(job, "stopped", actor=actor.username, state=Job.State.STOPPED):
        withdraw(job)


@transaction.atomic
def resume(actor: User, job: Job) -> None:
    """Undo a stop, or put a parked decision back in the queue."""
    job = _current(actor, job.pk)
    require_unfinished(job)
    if job.state == Job.State.STOPPED:
        with change(job, "resumed", actor=actor.username, state=Job.State.ACTIVE, faults=0):
            _start_afresh(job)
    elif parked := job.decisions.filter(state=Decision.State.PARKED).first():
        with change(job, "resumed", actor=actor.username):
            job.decisions.filter(pk=parked.pk).update(
                state=Decision.State.OPEN, action="", message="", decided_by="", decided=None
            )
            set_hold(job, Hold.Kind.DECISION, WAITING_FOR[Decision.Kind(parked.kind)])


def require_unfinished(job: Job) -> None:
    if job.state == Job.State.FINISHED:
        raise Conflict("It has already finished.")
    if job.committing:
        raise Conflict("It is being merged at this moment, so it is too late.")


def _current(actor: User, job_id: int) -> Job:
    job = Job.objects.select_for_update(of=["self"]).select_related("project").get(pk=job_id)
    # A run is the project's, but a job that only helps its author is theirs to stop.
    own = job.kind != Job.RUN and job.author_id == actor.pk
    job.project.require(actor, Role.AUTHOR if own else Role.MAINTAINER)
    return job


def _start_afresh(job: Job) -> None:
    job.holds.all().delete()
    job.attempts.filter(state=Attempt.State.BROKEN).update(forgiven=True)
