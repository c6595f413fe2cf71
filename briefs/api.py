from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import HttpRequest
from ninja import Router, Status

from briefs.block import InvalidBrief, TooLarge, contract_from
from trident.http import Bearer, Body, granted
from trident.pipeline.actions import start_run
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router()


class RunBody(Body):
    brief: str
    after: list[int] | None = None


@router.post(
    "/projects/{name}/runs",
    auth=Bearer(partial(project_for, role=Role.AUTHOR)),
    response={frozenset({201, 413, 422}): dict[str, Any]},
)
def submit(request: HttpRequest, name: str, body: RunBody) -> Status[dict[str, Any]]:
    actor, project = granted(request)
    if body.after:
        return Status(422, {"detail": "after: runs cannot depend on one another yet."})
    try:
        contract = contract_from(body.brief)
    except TooLarge as error:
        return Status(413, {"detail": str(error)})
    except InvalidBrief as error:
        return Status(422, {"detail": str(error), "problems": [asdict(problem) for problem in error.problems]})
    run = start_run(actor, project, contract, source=body.brief, key=request.headers.get("Idempotency-Key", ""))
    return Status(201, {"id": run.pk, "state": run.status})
