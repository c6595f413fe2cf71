"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from trident.accounts.models import User
from trident.jobs.models import Decision
from trident.pipeline.models import Run
from trident.projects.lookup import row_for
from trident.projects.models import Role


def run_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Run:
    return row_for(actor, Run.objects.visible_to(actor).select_related("project", "version"), pk, role)


def decision_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Decision:
    return row_for(actor, Decision.objects.visible_to(actor).select_related("project", "job"), pk, role)
