from functools import partial
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from briefs.debts import ledger
from trident.http import Bearer, Body, granted
from trident.projects.lookup import project_for
from trident.projects.models import Role

PAGE = 500
FIELDS = ("id", "file", "line", "text", "runs", "noted", "state", "brief", "dismissed_by")

router = Router()
AUTHOR = Bearer(partial(project_for, role=Role.AUTHOR))
MAINTAINER = Bearer(partial(project_for, role=Role.MAINTAINER))


class Listing(Body):
    state: Literal["open", "drafted", "repaid", "dismissed"] | None = None
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class Chosen(Body):
    notes: list[Annotated[int, Field(ge=1, lt=2**63)]]


@router.get("/projects/{name}/debt", auth=Bearer(project_for))
def list_debt(request: HttpRequest, name: str, listing: Query[Listing]) -> dict[str, Any]:
    actor, project = granted(request)
    states = {"state__in": [listing.state] if listing.state else ledger.OWED}
    debts = ledger.debts_seen_by(actor).filter(project=project, **states).values(*FIELDS)
    found = list(debts[listing.offset : listing.offset + PAGE + 1])
    return {"items": found[:PAGE], "next_offset": listing.offset + PAGE if len(found) > PAGE else None}


@router.post("/projects/{name}/debt/brief", auth=AUTHOR, response={201: dict[str, int]})
def draft(request: HttpRequest, name: str, body: Chosen) -> Status[dict[str, int]]:
    return Status(201, {"brief": ledger.draft_from(*granted(request), body.notes)})


@router.post("/projects/{name}/debt/dismiss", auth=MAINTAINER)
def dismiss(request: HttpRequest, name: str, body: Chosen) -> dict[str, Any]:
    ledger.dismiss(*granted(request), body.notes)
    return {"notes": body.notes}


@router.post("/projects/{name}/debt/restore", auth=MAINTAINER)
def restore(request: HttpRequest, name: str, body: Chosen) -> dict[str, Any]:
    ledger.dismiss(*granted(request), body.notes, dismissed=False)
    return {"notes": body.notes}
