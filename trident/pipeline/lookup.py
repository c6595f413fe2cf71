"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from django.db.models import QuerySet

from trident.accounts.models import User
from trident.database.statements import prepared
from trident.jobs.models import Decision
from trident.pipeline.models import Run
from trident.projects.lookup import permitted
from trident.projects.models import Role


def run_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Run:
    return permitted(actor, _run.first(actor, pk), role, f"run {pk}")


def decision_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Decision:
    return permitted(actor, _decision.first(actor, pk), role, f"decision {pk}")


@prepared
def _run(actor: User, pk: int) -> QuerySet[Run]:
    runs: QuerySet[Run] = Run.objects.visible_to(actor)
    return runs.select_related("project", "version").filter(id=pk)


@prepared
def _decision(actor: User, pk: int) -> QuerySet[Decision]:
    return Decision.objects.visible_to(actor).select_related("project", "job__project").filter(pk=pk)
