from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field, StrictInt

from briefs.actions import revise_text, submit_text
from briefs.block import InvalidBrief, TooLarge
from trident.http import Bearer, Body, granted
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router()
ANSWERS = {frozenset({200, 201, 413, 422}): dict[str, Any]}
Id = Annotated[StrictInt, Field(ge=1, lt=2**63)]


class BriefBody(Body):
    brief: str


class RunBody(BriefBody):
    after: Annotated[list[Id], Field(max_length=1000)] | None = None


@router.post("/projects/{name}/runs", auth=Bearer(partial(project_for, role=Role.AUTHOR)), response=ANSWERS)
def submit(request: HttpRequest, name: str, body: RunBody) -> Status[dict[str, Any]]:
    key = request.headers.get("Idempotency-Key", "")
    return _answer(201, lambda: submit_text(*granted(request), body.brief, key, body.after or ()))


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
