"""A person's comments on lines, which gather into one request for changes."""

from django.db.models import F, Q, QuerySet

from reviewqueue.runs.models import Comment
from trident.accounts.models import User
from trident.jobs.models import Decision
from trident.vcs.git import text


def unsent(actor: User, run_id: int | None) -> QuerySet[Comment]:
    undone = Q(sent_with__decided=None) | Q(sent_with__decided__gt=F("sent"))
    return Comment.objects.filter(Q(sent=None) | undone, person=actor, run__pk=run_id)


def gathered(actor: User, decision: Decision) -> str:
    """The actor's comments as Forge gets them, or "" if there are none."""
    comments = unsent(actor, decision.job_id)
    return "\n\n".join(f"{text(bytes(c.path))}:{c.line}\n> {c.quote}\n{c.text}" for c in comments)


def discard(actor: User, decision: Decision) -> None:
    """Call it once the decision is settled. Undoing the decision brings the comments back."""
    decided = Decision.objects.get(pk=decision.pk).decided
    unsent(actor, decision.job_id).update(sent_with=decision, sent=decided)
