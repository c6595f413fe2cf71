from functools import partial
from itertools import islice
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field, StrictStr

from briefs.api import ANSWERS, Id
from briefs.batches.actions import batch_for, resume_batch, start_batch, stop_batch
from briefs.batches.entries import MAX_BRIEFS, MAX_BYTES, Entry
from briefs.batches.standing import Standing
from briefs.block import TooLarge
from briefs.block.limits import exceeds
from briefs.block.pieces import pieces
from trident.budgets.purses import of_budget
from trident.errors import Conflict
from trident.http import Bearer, Body, granted
from trident.jobs.actions import decide
from trident.jobs.models import Action, Decision
from trident.pipeline.models import Batch
from trident.projects.limits import Limits
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

PAGE = 100

router = Router()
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


@router.post("/projects/{name}/batches", auth=Bearer(partial(project_for, role=Role.AUTHOR)), response=ANSWERS)
def submit(request: HttpRequest, name: str, body: BatchBody) -> Status[dict[str, Any]]:
    actor, project = granted(request)
    if exceeds(body.file or "", MAX_BYTES):
        return Status(413, {"detail": f"The file of a batch holds at most {MAX_BYTES // 1024} KB."})
    entries = [Entry(piece.text) for piece in islice(pieces(body.file or ""), MAX_BRIEFS + 1)]
    entries += [_entry(project, each) for each in body.briefs]
    key, limits = request.headers.get("Idempotency-Key", ""), body.budget or Limits()
    try:
        return Status(201, _batch(start_batch(actor, project, entries, title=body.title or "", limits=limits, key=key)))
    except TooLarge as error:
        return Status(413, {"detail": str(error)})


@router.get("/projects/{name}/batches", auth=Bearer(project_for))
def newest(request: HttpRequest, name: str) -> dict[str, Any]:
    _, project = granted(request)
    return {"items": list(Batch.objects.filter(project=project).order_by("-pk").values("id", "title")[:PAGE])}


@router.get("/batches/{int:pk}", auth=Bearer(batch_for))
def show(request: HttpRequest, pk: int) -> dict[str, Any]:
    return _batch(granted(request)[1])


@router.post("/batches/{int:pk}/stop", auth=TO_CHANGE)
def stop(request: HttpRequest, pk: int) -> dict[str, Any]:
    stop_batch(*granted(request))
    return _batch(batch_for(granted(request)[0], pk))


@router.post("/batches/{int:pk}/resume", auth=TO_CHANGE)
def resume(request: HttpRequest, pk: int) -> dict[str, Any]:
    resume_batch(*granted(request))
    return _batch(batch_for(granted(request)[0], pk))


@router.post("/batches/{int:pk}/approve", auth=TO_CHANGE)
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
