"""What a person does from a card."""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from reviewqueue.models import Snooze
from reviewqueue.runs import comments
from trident import bells
from trident.accounts.models import User
from trident.errors import Conflict
from trident.jobs import actions as job_actions
from trident.jobs.approving import NotTheApprover
from trident.jobs.models import Action, Decision, Job


@transaction.atomic
def decide(
    actor: User, decision: Decision, action: str, message: str, findings: Collection[str], undo_seconds: float
) -> None:
    """A request for changes to a merge also sends the actor's comments on its lines."""
    whole = _with_comments(actor, decision, action, message)
    job_actions.decide(actor, decision, action, whole, findings=findings, undo_seconds=undo_seconds)
    if _sends_comments(decision, action):
        comments.discard(actor, decision)


@transaction.atomic
def settle(actor: User, decision: Decision, action: str, message: str, findings: Collection[str] = ()) -> bool:
    """Whether it now stands as this person asked. The second request of a double tap finds that it does."""
    try:
        decide(actor, decision, action, message, findings, settings.TRIDENT_UNDO_SECONDS)
    except NotTheApprover as refusal:
        raise ValidationError(str(refusal)) from None
    except Conflict:
        decision.refresh_from_db()
        whole = _with_comments(actor, decision, action, message)
        said = decision.message.startswith(whole) if _sends_comments(decision, action) else decision.message == whole
        same = (decision.decided_by, decision.action) == (actor.username, action)
        return same and said and set(decision.overruled) == set(findings) and decision.state != Decision.State.WITHDRAWN
    return True


def _sends_comments(decision: Decision, action: str) -> bool:
    return (decision.kind, action) == (Decision.Kind.MERGE, Action.REQUEST_CHANGES)


def _with_comments(actor: User, decision: Decision, action: str, message: str) -> str:
    if not _sends_comments(decision, action):
        return message
    return f"{message}\n\n{comments.gathered(actor, decision)}".strip()


@transaction.atomic
def give_up(actor: User, decision: Decision, message: str) -> bool:
    """Stops the run only while this card is open. Returns whether the card has ended in a stop."""
    job = Job.objects.select_for_update().get(pk=decision.job_id or 0)
    decision.refresh_from_db()
    if decision.state != Decision.State.OPEN:
        return (decision.state, job.state) == (Decision.State.WITHDRAWN, Job.State.STOPPED)
    if message:
        job_actions.leave_message(actor, job, message)
    job_actions.stop(actor, job)
    return True


@transaction.atomic
def snooze(actor: User, decision: Decision, length: timedelta) -> None:
    """A length of zero brings it back now."""
    now = timezone.now()
    Snooze.objects.update_or_create(user=actor, decision=decision, defaults={"until": now + length})
    Snooze.objects.filter(until__lte=now).delete()
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))
