"""What the editor offers beside the text: its history, images, and an agent's draft."""

from datetime import datetime
from typing import Literal

from django.http import Http404, HttpRequest, HttpResponse
from ninja import File, Query, Router, Status, UploadedFile
from pydantic import Field

from briefs.api.drafts import TO_READ, TO_WRITE, BriefFacts, facts_of
from briefs.drafting import DraftResult, dismiss_drafting, latest_drafting, start_drafting
from briefs.editor import saving
from briefs.editor.images import attach
from briefs.editor.views.images import attachment
from briefs.lookup import brief_for
from briefs.models import Revision
from trident.agents.schemas import Question
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Removed, as_page, gives, granted
from trident.projects.models import Role

router = Router(tags=["Briefs"])
REVISION = "/briefs/{int:pk}/revisions/{int:revision}"
TO_UPLOAD = Bearer(lambda actor, pk: brief_for(actor, pk, Role.AUTHOR), takes_files=True)


class RevisionChoice(Body):
    keep: Literal["revision", "brief"] = Field(description="Whose text the brief has afterwards.")


class DraftingBody(Body):
    request: str = Field(description="What should change, in a sentence or as a bug report.")


class RevisionSummary(Answer):
    id: int
    kind: str
    written_by: str
    contested: bool = Field(description="It lost a race, and no one has chosen between it and the brief's text.")
    created: datetime


class RevisionFacts(RevisionSummary):
    text: str


class DraftingFacts(Answer):
    id: int
    state: Literal["active", "stopped", "finished"]
    text: str | None = Field(description="The draft. The brief keeps its own text until you save this.")
    questions: list[Question]
    failure: str | None
    attempt: int | None


@router.get("/briefs/{int:pk}/revisions", auth=TO_READ, response=Page[RevisionSummary])
def list_revisions(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[RevisionSummary]:
    """The texts that it has had, the newest first."""
    return paging.of(granted(request)[1].revisions.reverse().defer("text"), RevisionSummary.model_validate)


@router.get(REVISION, auth=TO_READ, response=RevisionFacts)
def show_revision(request: HttpRequest, pk: int, revision: int) -> Revision:
    """A revision, with its text."""
    found: Revision | None = granted(request)[1].revisions.filter(pk=revision).first()
    if found is None:
        raise Http404(f"This brief has no revision {revision}.")
    return found


@router.post(REVISION, auth=TO_WRITE, response=BriefFacts)
def choose_revision(request: HttpRequest, pk: int, revision: int, body: RevisionChoice) -> BriefFacts:
    """Restore a revision, or settle a contested one by keeping the brief's text."""
    (actor, brief), chosen = granted(request), show_revision(request, pk, revision)
    saving.choose(actor, brief, chosen, take_it=body.keep == "revision")
    return facts_of(pk)


@router.post("/briefs/{int:pk}/images", auth=TO_UPLOAD, response={201: BriefFacts})
def add_image(request: HttpRequest, pk: int, image: File[UploadedFile]) -> Status[BriefFacts]:
    """Add a PNG, JPEG, GIF or WebP image of up to 10 MB."""
    actor, brief = granted(request)
    saving.require_open(actor, brief)
    attach(brief, image)
    return Status(201, facts_of(pk))


@router.delete("/briefs/{int:pk}/images/{int:image}", auth=TO_WRITE, response=BriefFacts)
def remove_image(request: HttpRequest, pk: int, image: int) -> BriefFacts:
    """Take an image off the brief. Contracts that have it keep it."""
    saving.remove_image(*granted(request), image)
    return facts_of(pk)


@router.get("/images/{int:pk}", openapi_extra=gives("image/*"))
def show_image(request: HttpRequest, pk: int) -> HttpResponse:
    """An image of a brief."""
    return attachment(as_page(request), pk)


@router.post("/briefs/{int:pk}/drafting", auth=TO_WRITE, response={202: DraftingFacts})
def start_draft(request: HttpRequest, pk: int, body: DraftingBody) -> Status[DraftingFacts]:
    """Have an agent draft the brief from a loose request."""
    actor, brief = granted(request)
    saving.require_open(actor, brief)
    start_drafting(actor, brief, body.request)
    return Status(202, show_draft(request, pk))


@router.get("/briefs/{int:pk}/drafting", auth=TO_READ, response=DraftingFacts)
def show_draft(request: HttpRequest, pk: int) -> DraftingFacts:
    """The draft that you last asked for."""
    if not (job := latest_drafting(*granted(request))):
        raise Http404("You have asked for no draft of this brief.")
    result = DraftResult.model_validate(job.result) if job.result else None
    drafted = {"text": result and result.as_contract().as_text(), "questions": result.questions if result else []}
    attempt = job.attempts.values_list("pk", flat=True).last()
    return DraftingFacts.model_validate(
        {"id": job.pk, "state": job.state, "failure": job.failure or None, "attempt": attempt, **drafted}
    )


@router.delete("/briefs/{int:pk}/drafting", auth=TO_WRITE, response=Removed)
def dismiss_draft(request: HttpRequest, pk: int) -> Removed:
    """Put the draft away, and cancel it if it is under way."""
    dismissed = show_draft(request, pk)
    dismiss_drafting(*granted(request))
    return Removed(id=dismissed.id)
