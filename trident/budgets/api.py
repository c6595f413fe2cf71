from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Router

from trident.budgets import actions, purses
from trident.budgets.amounts import Spent
from trident.budgets.estimates import estimate
from trident.http import Bearer, granted
from trident.jobs.models import Attempt
from trident.pipeline.lookup import decision_for, run_for
from trident.projects.limits import Limits
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router()


@router.get("/projects/{name}/budgets", auth=Bearer(project_for))
def of_project(request: HttpRequest, name: str) -> dict[str, Any]:
    _, project = granted(request)
    return {
        "items": [purse.shown for purse in purses.of_project(project)],
        "spent": asdict(Spent.by(Attempt.objects.filter(job__project=project))),
        "estimate": {unit: asdict(each) for unit, each in estimate(project).items()} or None,
    }


@router.get("/runs/{int:pk}/budgets", auth=Bearer(run_for))
def of_run(request: HttpRequest, pk: int) -> dict[str, Any]:
    _, run = granted(request)
    return {"items": [purse.shown for purse in purses.of_job(run)], "spent": asdict(Spent.by(run.attempts.all()))}


@router.post("/decisions/{int:pk}/budget", auth=Bearer(partial(decision_for, role=Role.MAINTAINER)))
def raise_budget(request: HttpRequest, pk: int, body: Limits) -> dict[str, Any]:
    actor, decision = granted(request)
    actions.raise_budget(actor, decision, body)
    return {"id": pk, "state": decision_for(actor, pk).state}
