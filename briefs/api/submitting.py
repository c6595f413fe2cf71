from collections.abc import Callable
from functools import partial
from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import ConfigDict, Field

from briefs.actions import revise_text, submit_text
from briefs.block import InvalidBrief, Problem
from trident.api.route import Answer, Bearer, Body, Id, Refusal, granted, idempotent
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Runs"])


class BriefBody(Body):
    brief: str


class RunBody(BriefBody):
    after: Annotated[list[Id], Field(max_length=1000)] | None = None


class Submitted(Answer):
    id: int
    state: str


class BriefRefusal(Refusal):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    problems: list[Problem] = Field([], description="What is wrong with the brief, line by line.")


@router.post(
    "/projects/{name}/runs",
    auth=Bearer(partial(project_for, role=Role.AUTHOR)),
    response={201: Submitted, 422: BriefRefusal},
    openapi_extra=idempotent(),
)
def submit(request: HttpRequest, name: str, body: RunBody) -> Status[Answer]:
    """Start a run from the text of one brief."""
    key = request.headers.get("Idempotency-Key", "")
    return _answer(201, lambda: submit_text(*granted(request), body.brief, key, body.after or ()))


@router.put(
    "/runs/{int:pk}/brief",
    auth=Bearer(partial(run_for, role=Role.AUTHOR)),
    response={200: Submitted, 422: BriefRefusal},
)
def revise(request: HttpRequest, pk: int, body: BriefBody) -> Status[Answer]:
    """Change a run's course. Its open decision is withdrawn, and it needs a new plan."""
    return _answer(200, lambda: revise_text(*granted(request), body.brief))


def _answer(status: int, act: Callable[[], Run]) -> Status[Answer]:
    try:
        run = act()
    except InvalidBrief as error:
        return Status(422, BriefRefusal(detail=str(error), problems=error.problems))
    return Status(status, Submitted(id=run.pk, state=run.status))
