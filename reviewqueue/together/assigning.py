"""Asking one person to take a decision. Whoever else could decide it still can."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce

from reviewqueue.together.models import Assignment
from reviewqueue.together.team import tell
from trident.accounts.models import User
from trident.errors import Conflict
from trident.jobs.actions import why_closed
from trident.jobs.approving import still_needed
from trident.jobs.auditing import record_decision
from trident.jobs.models import Decision
from trident.projects.models import Role
from trident.projects.models.project import names_with


def assignee_name() -> Coalesce:
    """For a query of decisions. It is empty for one that is no one's."""
    own = Assignment.objects.in_force().filter(job=OuterRef("job"), kind=OuterRef("kind"))
    return Coalesce(Subquery(own.values("user__username")), Value(""))


def assignee_of(decision: Decision) -> str:
    own = Assignment.objects.in_force().filter(job=decision.job_id or 0, kind=decision.kind)
    return own.values_list("user__username", flat=True).first() or ""


def deciders(decision: Decision) -> list[str]:
    """Those whose role, and the project's rules on approval, let them settle it."""
    needs = still_needed(decision)
    return [name for name in names_with(Role.MAINTAINER, decision.project_id or 0) if not needs.objection_to(name)]


@transaction.atomic
def assign(actor: User, decision: Decision, name: str) -> None:
    """An empty name leaves it to anyone."""
    decision = Decision.objects.select_related("job__project").get(pk=decision.pk)
    job = decision.job
    assert job is not None
    job.project.require(actor, Role.MAINTAINER)
    if decision.state not in Decision.PENDING:
        raise Conflict(why_closed(decision))
    chosen = list(User.objects.filter(username=name)) if name in deciders(decision) else []
    if name and not chosen:
        raise ValidationError("A decision can be assigned only to someone who could approve it.")
    before = assignee_of(decision)
    Assignment.objects.filter(job=job, kind=decision.kind).delete()
    Assignment.objects.bulk_create(Assignment(job=job, kind=decision.kind, user=each) for each in chosen)
    if name != before:
        record_decision(actor, job, decision, "assigned", assignee={"from": before or None, "to": name or None})
        tell(actor, job, "assigned", chosen, decision=decision.pk)
