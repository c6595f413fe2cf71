from datetime import datetime
from functools import partial
from typing import Literal

from django.http import HttpRequest
from ninja import Query, Router, Status

from briefs.debts import ledger
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Id, granted
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Library"])
AUTHOR = Bearer(partial(project_for, role=Role.AUTHOR))
MAINTAINER = Bearer(partial(project_for, role=Role.MAINTAINER))


class Listing(Paging):
    state: Literal["open", "drafted", "repaid", "dismissed"] | None = None


class Chosen(Body):
    notes: list[Id]


class DebtNote(Answer):
    id: int
    file: str
    line: int | None
    text: str
    runs: list[int]
    noted: datetime
    state: str
    brief: int | None
    dismissed_by: str


class DebtBrief(Answer):
    brief: int


@router.get("/projects/{name}/debt", auth=Bearer(project_for), response=Page[DebtNote])
def list_debt(request: HttpRequest, name: str, listing: Query[Listing]) -> Page[DebtNote]:
    """Reviewers' notes on merged code. Without a state, those that are still owed."""
    actor, project = granted(request)
    states = {"state__in": [listing.state] if listing.state else ledger.OWED}
    debts = ledger.debts_seen_by(actor).filter(project=project, **states).values(*DebtNote.model_fields)
    return listing.of(debts, DebtNote.model_validate)


@router.post("/projects/{name}/debt/brief", auth=AUTHOR, response={201: DebtBrief})
def draft(request: HttpRequest, name: str, body: Chosen) -> Status[DebtBrief]:
    """Draft a brief for these notes."""
    return Status(201, DebtBrief(brief=ledger.draft_from(*granted(request), body.notes)))


@router.post("/projects/{name}/debt/dismiss", auth=MAINTAINER, response=Chosen)
def dismiss(request: HttpRequest, name: str, body: Chosen) -> Chosen:
    """Take these notes off the list."""
    ledger.dismiss(*granted(request), body.notes)
    return body


@router.post("/projects/{name}/debt/restore", auth=MAINTAINER, response=Chosen)
def restore(request: HttpRequest, name: str, body: Chosen) -> Chosen:
    """Put dismissed notes back."""
    ledger.dismiss(*granted(request), body.notes, dismissed=False)
    return body
