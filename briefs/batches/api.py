from functools import partial
from itertools import islice
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field, StrictStr

from briefs.batches.actions import batch_for, resume_batch, start_batch, stop_batch
from briefs.batches.entries import MAX_BRIEFS, MAX_BYTES, Entry
from briefs.batches.standing import Standing
from briefs.block.limits import exceeds
from briefs.block.pieces import pieces
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Id, Refusal, granted, idempotent
from trident.budgets.api import BudgetFacts
from trident.budgets.purses import of_budget
from trident.errors import Conflict, TooLarge
from trident.jobs.actions import decide
from trident.jobs.models import Action, Decision
from trident.pipeline.models import Batch
from trident.projects.limits import Limits
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

router = Router(tags=["Batches"])
TO_CHANGE = Bearer(partial(batch_for, role=Role.MAINTAINER))


class EntryBody(Body):
    brief: str | None = None
    draft: Id | None = None
    name: Annotated[str, Field(max_length=200)] | None = None
    after: Annotated[list[Id | StrictStr], Field(max_length=MAX_BRIEFS)] | None = None


class BatchBody(Body):
    title: str | None = None
    briefs: Annotated[list[EntryBody], Field(max_length=MAX_BRIEFS)] = []
    file: str | None = None
    budget: Limits | None = None


class PlansBody(Body):
    decisions: Annotated[list[Id], Field(min_length=1, max_length=1000)]


class BatchSummary(Answer):
    id: int
    project: str
    title: str


class BatchRun(Answer):
    id: int
    title: str
    state: str
    waiting_on: str | None
    after: list[int]
    part_of: int | None
    plan_decision: int | None


class BatchFacts(BatchSummary):
    state: str
    waiting_on: str | None
    decision: int | None
    alignment: dict[str, Any] | None
    budget: BudgetFacts | None
    runs: list[BatchRun]


class RefusedPlan(Refusal):
    id: int


class ApprovedPlans(Answer):
    approved: list[int]
    refused: list[RefusedPlan]


@router.post(
    "/projects/{name}/batches",
    auth=Bearer(partial(project_for, role=Role.AUTHOR)),
    response={201: BatchFacts},
    openapi_extra=idempotent(),
)
def submit(request: HttpRequest, name: str, body: BatchBody) -> Status[dict[str, Any]]:
    """Start a batch. All of its runs start, or none."""
    actor, project = granted(request)
    if exceeds(body.file or "", MAX_BYTES):
        raise TooLarge(f"The file of a batch holds at most {MAX_BYTES // 1024} KB.")
    entries = [Entry(piece.text) for piece in islice(pieces(body.file or ""), MAX_BRIEFS + 1)]
    entries += [_entry(project, each) for each in body.briefs]
    key, limits = request.headers.get("Idempotency-Key", ""), body.budget or Limits()
    return Status(201, _batch(start_batch(actor, project, entries, title=body.title or "", limits=limits, key=key)))


@router.get("/projects/{name}/batches", auth=Bearer(project_for), response=Page[BatchSummary])
def newest(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[BatchSummary]:
    """A project's batches, the newest first."""
    return _listed(Batch.objects.filter(project=granted(request)[1]), paging)


@router.get("/batches", response=Page[BatchSummary])
def list_batches(request: HttpRequest, paging: Query[Paging]) -> Page[BatchSummary]:
    """Those of all your projects, the newest first."""
    return _listed(Batch.objects.visible_to(granted(request)[0]), paging)


@router.get("/batches/{int:pk}", auth=Bearer(batch_for), response=BatchFacts)
def show(request: HttpRequest, pk: int) -> dict[str, Any]:
    """How a batch and its runs stand."""
    return _batch(granted(request)[1])


@router.post("/batches/{int:pk}/stop", auth=TO_CHANGE, response=BatchFacts)
def stop(request: HttpRequest, pk: int) -> dict[str, Any]:
    """Stop all of its runs."""
    stop_batch(*granted(request))
    return _batch(batch_for(granted(request)[0], pk))


@router.post("/batches/{int:pk}/resume", auth=TO_CHANGE, response=BatchFacts)
def resume(request: HttpRequest, pk: int) -> dict[str, Any]:
    """Resume those that were stopped."""
    resume_batch(*granted(request))
    return _batch(batch_for(granted(request)[0], pk))


@router.post("/batches/{int:pk}/approve", auth=TO_CHANGE, response=ApprovedPlans)
def approve(request: HttpRequest, pk: int, body: PlansBody) -> dict[str, Any]:
    """Each id stands for one plan as it was shown. One that is no longer open is refused, and the rest go through."""
    actor, batch = granted(request)
    plans = Decision.objects.filter(kind=Decision.Kind.PLAN, job__run__batch=batch).in_bulk(body.decisions)
    if unknown := sorted(set(body.decisions) - plans.keys()):
        raise ValidationError(f"Decision {unknown[0]} is not a plan of this batch.")
    refused = {}
    with transaction.atomic():
        for plan in plans.values():
            try:
                decide(actor, plan, Action.APPROVE)
            except Conflict as error:
                refused[plan.pk] = str(error)
    reasons = [{"id": each, "detail": why} for each, why in refused.items()]
    return {"approved": sorted(plans.keys() - refused.keys()), "refused": reasons}


def _listed(batches: QuerySet[Batch], paging: Paging) -> Page[BatchSummary]:
    rows = batches.order_by("-pk").values_list("pk", "project__name", "title")
    return paging.of(rows, lambda row: BatchSummary(id=row[0], project=row[1], title=row[2]))


def _entry(project: Project, body: EntryBody) -> Entry:
    if (body.brief is None) == (body.draft is None):
        raise ValidationError("Each of briefs has either a “brief”, which is its text, or the id of a “draft”.")
    draft = project.briefs.filter(pk=body.draft).first() if body.draft else None
    if body.draft and not draft:
        raise ValidationError(f"{project.name} has no draft {body.draft}.")
    return Entry(draft.text if draft else body.brief or "", draft, body.name or "", body.after or ())


def _batch(batch: Batch) -> dict[str, Any]:
    runs = list(batch.runs.order_by("pk").prefetch_related("holds", "after"))
    standing = Standing(batch, runs)
    plans = {plan.job_id: plan.pk for plan in standing.plans}
    return {
        "id": batch.pk,
        "project": batch.project.name,
        "title": batch.title,
        "state": standing.state,
        "waiting_on": standing.waiting_on or None,
        "decision": standing.decision and standing.decision.pk,
        "alignment": batch.aligned or None,
        "budget": batch.budget and of_budget(batch.budget).shown,
        "runs": [
            {
                "id": run.pk,
                "title": run.title,
                "state": run.status,
                "waiting_on": run.waiting_on or None,
                "after": sorted(each.pk for each in run.after.all()),
                "part_of": run.part_of_id,
                "plan_decision": plans.get(run.pk),
            }
            for run in runs
        ],
    }
