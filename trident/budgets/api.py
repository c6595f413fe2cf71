from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from trident.api.route import Answer, Bearer, granted
from trident.budgets import actions, purses
from trident.budgets.amounts import Amounts, Spent
from trident.budgets.estimates import Range, estimate
from trident.jobs.models import Attempt
from trident.pipeline.lookup import decision_for, run_for
from trident.projects.limits import Limits
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Budgets"])


class BudgetFacts(Answer):
    scope: str
    limits: Amounts
    spent: Spent
    reserved: Amounts
    used_up: list[str]
    standing: str


class BudgetsDrawnOn(Answer):
    items: list[BudgetFacts] = Field(description="At most one of each scope.")
    spent: Spent


class ProjectBudgets(BudgetsDrawnOn):
    estimate: dict[str, Range] | None = Field(description="What a run is likely to take, by unit.")


class BudgetRaised(Answer):
    id: int
    state: str


@router.get("/projects/{name}/budgets", auth=Bearer(project_for), response=ProjectBudgets)
def of_project(request: HttpRequest, name: str) -> dict[str, Any]:
    """A project's budgets, what it has spent, and what a run is likely to take."""
    _, project = granted(request)
    return {
        "items": [purse.shown for purse in purses.of_project(project)],
        "spent": asdict(Spent.by(Attempt.objects.filter(job__project=project))),
        "estimate": {unit: asdict(each) for unit, each in estimate(project).items()} or None,
    }


@router.get("/runs/{int:pk}/budgets", auth=Bearer(run_for), response=BudgetsDrawnOn)
def of_run(request: HttpRequest, pk: int) -> dict[str, Any]:
    """The budgets that a run draws on, and what it has spent."""
    _, run = granted(request)
    return {"items": [purse.shown for purse in purses.of_job(run)], "spent": asdict(Spent.by(run.attempts.all()))}


@router.post(
    "/decisions/{int:pk}/budget", auth=Bearer(partial(decision_for, role=Role.MAINTAINER)), response=BudgetRaised
)
def raise_budget(request: HttpRequest, pk: int, body: Limits) -> dict[str, Any]:
    """Settle the decision on a spent budget with new limits."""
    actor, decision = granted(request)
    actions.raise_budget(actor, decision, body)
    return {"id": pk, "state": decision_for(actor, pk).state}
