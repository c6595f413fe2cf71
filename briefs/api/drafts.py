"""A brief's text: writing it, checking it and submitting it."""

import secrets
from datetime import datetime
from functools import partial
from typing import Annotated

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field, StrictInt

from briefs.actions import create_brief, stored_text
from briefs.api.submitting import Submitted
from briefs.block.report import Level
from briefs.editor import saving, submitting
from briefs.editor.repository import look_again
from briefs.editor.review import review
from briefs.editor.working import WorkingCopy
from briefs.grounding import MAX_CITATIONS
from briefs.library import actions
from briefs.library.search import STATE, State
from briefs.lookup import brief_for
from briefs.models import Brief
from trident.api.route import Answer, Bearer, Body, Id, granted
from trident.errors import Conflict
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Briefs"])
TO_WRITE = Bearer(lambda actor, pk, **_: brief_for(actor, pk, Role.AUTHOR))
TO_READ = Bearer(lambda actor, pk, **_: brief_for(actor, pk))
AS_AUTHOR = Bearer(partial(project_for, role=Role.AUTHOR))

Version = Annotated[StrictInt, Field(ge=0, lt=2**31, description="The version that you last read.")]
Intended = Annotated[
    list[Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]],
    Field(max_length=MAX_CITATIONS, description="Citations that are meant, though they are not in the repository."),
]


class DraftBody(Body):
    text: str = Field("", description="It need not be valid yet.")


class LintBody(DraftBody):
    intended: Intended = []
    brief: Id | None = Field(None, description="The brief whose text this is, so that it does not overlap itself.")


class DraftChange(Body):
    version: Version
    text: str | None = None
    intended: Intended | None = None
    project: str | None = Field(None, description="Moves a brief that has no run.")


class DraftSubmission(Body):
    version: Version
    change_course: bool = Field(False, description="Whether it may change the course of a run that it already has.")


class Archiving(Body):
    archived: bool


class BriefSummary(Answer):
    id: int
    project: str
    title: str
    state: State
    author: str | None
    run: int | None
    changed: datetime


class BriefImage(Answer):
    id: int
    name: str
    media_type: str


class BriefFacts(BriefSummary):
    text: str
    version: int
    intended: list[str]
    images: list[BriefImage]


class LintRemark(Answer):
    level: Level
    code: str
    summary: str
    detail: str
    place: str
    line: int
    other_brief: int | None


class Lint(Answer):
    ok: bool
    remarks: list[LintRemark]


@router.post("/projects/{name}/lint", auth=AS_AUTHOR, response=Lint)
def lint(request: HttpRequest, name: str, body: LintBody) -> Lint:
    """Check a text as the editor does: its form, its citations and quotes, and overlap. Nothing is stored."""
    found = review(granted(request)[1], stored_text(body.text), body.intended, body.brief)
    return Lint.model_validate({"ok": not found.errors, "remarks": found.remarks})


@router.post("/projects/{name}/briefs", auth=AS_AUTHOR, response={201: BriefFacts})
def add_brief(request: HttpRequest, name: str, body: DraftBody) -> Status[BriefFacts]:
    """Keep a text as a draft."""
    return Status(201, facts_of(create_brief(*granted(request), stored_text(body.text)).pk))


@router.get("/briefs/{int:pk}", auth=TO_READ, response=BriefFacts)
def show_brief(request: HttpRequest, pk: int) -> BriefFacts:
    """A brief, with its text."""
    return facts_of(pk)


@router.patch("/briefs/{int:pk}", auth=TO_WRITE, response=BriefFacts)
def change_brief(request: HttpRequest, pk: int, body: DraftChange) -> BriefFacts:
    """Save a change. If someone else saved first, it is 409, and your text is kept as a revision."""
    actor, brief = granted(request)
    saving.require_open(actor, brief)
    if body.project not in (None, brief.project.name) and brief.run_id:
        raise Conflict("A brief that has a run stays in its project.")
    if body.text is None:
        _require_version(brief, body.version)
    copy = WorkingCopy(
        brief=pk,
        project=body.project or brief.project.name,
        source=brief.text if body.text is None else stored_text(body.text),
        intended=brief.intended if body.intended is None else body.intended,
        version=body.version,
        tab=secrets.token_hex(16),
    )
    if conflict := saving.save(actor, copy).conflict:
        raise Conflict(f"Someone else has changed this brief. Your text is kept as revision {conflict.pk}.")
    return facts_of(pk)


@router.post("/briefs/{int:pk}/submit", auth=TO_WRITE, response={201: Submitted})
def submit_brief(request: HttpRequest, pk: int, body: DraftSubmission) -> Status[Submitted]:
    """Start its run, if the editor's checks pass. Sent again, it answers with the same run."""
    actor, brief = granted(request)
    _require_version(brief, body.version)
    look_again(actor, brief.project)
    run = submitting.submit(actor, brief, may_change_course=body.change_course)
    return Status(201, Submitted(id=run.pk, state=run.status))


@router.post("/briefs/{int:pk}/adopt", auth=TO_WRITE, response=BriefFacts)
def adopt(request: HttpRequest, pk: int) -> BriefFacts:
    """Take the planner's tighter contract as the brief's text."""
    submitting.adopt(*granted(request))
    return facts_of(pk)


@router.post("/briefs/{int:pk}/duplicate", auth=TO_WRITE, response={201: BriefFacts})
def duplicate(request: HttpRequest, pk: int) -> Status[BriefFacts]:
    """Make a new draft with the same text and images."""
    return Status(201, facts_of(actions.duplicate(*granted(request)).pk))


@router.put("/briefs/{int:pk}/archived", auth=TO_WRITE, response=BriefFacts)
def archive(request: HttpRequest, pk: int, body: Archiving) -> BriefFacts:
    """Archive it, or bring it back. Its run is left alone."""
    actions.set_archived(*granted(request), body.archived)
    return facts_of(pk)


def summaries_of(ids: list[int]) -> list[BriefSummary]:
    found = Brief.objects.filter(pk__in=ids).annotate(state=STATE)
    rows = found.values_list("pk", "project__name", "title", "state", "author__username", "run", "changed")
    ordered = sorted(rows, key=lambda row: ids.index(row[0]))
    return [BriefSummary.model_validate(dict(zip(BriefSummary.model_fields, row, strict=True))) for row in ordered]


def facts_of(pk: int) -> BriefFacts:
    brief, [summary] = Brief.objects.get(pk=pk), summaries_of([pk])
    images = [BriefImage.model_validate(each) for each in brief.attachments.defer("content").order_by("pk")]
    return BriefFacts(**dict(summary), text=brief.text, version=brief.version, intended=brief.intended, images=images)


def _require_version(brief: Brief, version: int) -> None:
    if brief.version != version:
        raise Conflict(f"The brief is now at version {brief.version}. Read it first.")
