from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Router, Status

from briefs.actions import revise_text, submit_text
from briefs.block import InvalidBrief, TooLarge
from trident.http import Bearer, Body, granted
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router()
ANSWERS = {frozenset({200, 201, 413, 422}): dict[str, Any]}


class BriefBody(Body):
    brief: str


class RunBody(BriefBody):
    after: list[int] | None = None


@router.post("/projects/{name}/runs", auth=Bearer(partial(project_for, role=Role.AUTHOR)), response=ANSWERS)
def submit(request: HttpRequest, name: str, body: RunBody) -> Status[dict[str, Any]]:
    if body.after:
        return Status(422, {"detail": "after: runs cannot depend on one another yet."})
    return _answer(201, lambda: submit_text(*granted(request), body.brief, request.headers.get("Idempotency-Key", "")))


@router.put("/runs/{int:pk}/brief", auth=Bearer(partial(run_for, role=Role.AUTHOR)), response=ANSWERS)
def revise(request: HttpRequest, pk: int, body: BriefBody) -> Status[dict[str, Any]]:
    return _answer(200, lambda: revise_text(*granted(request), body.brief))


def _answer(status: int, act: Callable[[], Run]) -> Status[dict[str, Any]]:
    try:
        run = act()
    except TooLarge as error:
        return Status(413, {"detail": str(error)})
    except InvalidBrief as error:
        return Status(422, {"detail": str(error), "problems": [asdict(problem) for problem in error.problems]})
    return Status(status, {"id": run.pk, "state": run.status})
