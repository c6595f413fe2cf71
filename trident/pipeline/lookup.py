"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from django.http import Http404

from trident.accounts.models import User
from trident.jobs.models import Decision
from trident.pipeline.models import Run
from trident.projects.models import Role


def run_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Run:
    run: Run | None = Run.objects.visible_to(actor).select_related("project", "version").filter(id=pk).first()
    if run is None:
        raise Http404(f"There is no run {pk}.")
    run.project.require(actor, role)
    return run


def decision_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Decision:
    decision = Decision.objects.visible_to(actor).select_related("project", "job").filter(pk=pk).first()
    if decision is None or decision.project is None:
        raise Http404(f"There is no decision {pk}.")
    decision.project.require(actor, role)
    return decision
