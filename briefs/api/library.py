"""Many briefs: finding, exporting and importing them, and what they have deferred."""

import secrets
from functools import partial
from typing import Annotated

from django.http import Http404, HttpRequest, HttpResponse
from ninja import File, Query, Router, Status, UploadedFile
from pydantic import Field

from briefs.api.drafts import TO_READ, TO_WRITE, BriefFacts, BriefSummary, facts_of, summaries_of
from briefs.block import MAX_FILE_BYTES, check
from briefs.library.deferrals import Deferral, deferrals_of, follow_up, runs_that_defer
from briefs.library.exporting import as_one_file, file_name
from briefs.library.importing import Upload, import_files
from briefs.library.models import Import
from briefs.library.search import MAX_QUERY, Search, State
from briefs.library.views.listing import download
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, gives, granted, idempotent
from trident.pipeline.contract import Contract, Item
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

router = Router(tags=["Library"])
TO_IMPORT = Bearer(partial(project_for, role=Role.AUTHOR), takes_files=True)
RUN_TO_FOLLOW = Bearer(lambda actor, pk, **_: run_for(actor, pk, Role.AUTHOR))


class BriefSearch(Body):
    q: Annotated[str, Field(max_length=MAX_QUERY)] = Field("", description='Words, or "a phrase".')
    project: str = ""
    state: State | None = Field(None, description="Archived briefs are left out unless they are asked for.")
    author: str = ""

    def ids(self, actor: User) -> list[int]:
        return Search(self.q, self.project, self.state or "", self.author).run(actor)[0]


class BriefFilters(BriefSearch, Paging):
    pass


class DeferredFilters(Paging):
    project: str = ""


class ImportOutcome(Answer):
    """A brief that came in, or else the refusal of a brief or a whole file."""

    file: str
    line: int | None
    title: str
    errors: list[str]
    refusal: str
    brief: int | None


class ImportFacts(Answer):
    id: int
    outcomes: list[ImportOutcome]


class DeferredItem(Item):
    follow_up: int | None = Field(description="The brief that took it up.")


class Deferring(Answer):
    run: int
    project: str
    title: str
    deferred: list[DeferredItem]


def _import_for(actor: User, pk: int) -> Import:
    found: Import | None = Import.objects.visible_to(actor).filter(pk=pk).first()
    if found is None:
        raise Http404(f"There is no import {pk}.")
    return found


@router.get("/briefs", response=Page[BriefSummary])
def list_briefs(request: HttpRequest, filters: Query[BriefFilters]) -> Page[BriefSummary]:
    """Find briefs. The last changed come first."""
    ids = filters.of(filters.ids(granted(request)[0]), int)
    return Page(items=summaries_of(ids.items), next_offset=ids.next_offset)


@router.get("/briefs.md", openapi_extra=gives("text/markdown"))
def export_briefs(request: HttpRequest, search: Query[BriefSearch]) -> HttpResponse:
    """All that a search finds, as one file that can be imported."""
    return download(as_one_file(search.ids(granted(request)[0])), file_name("briefs", search.project))


@router.get("/briefs/{int:pk}/brief.md", auth=TO_READ, openapi_extra=gives("text/markdown"))
def export_brief(request: HttpRequest, pk: int) -> HttpResponse:
    """One brief as a file."""
    _, brief = granted(request)
    return download(brief.text, file_name(f"B-{pk}", brief.title))


@router.post("/projects/{name}/imports", auth=TO_IMPORT, response={201: ImportFacts}, openapi_extra=idempotent())
def import_briefs(request: HttpRequest, name: str, files: File[list[UploadedFile]]) -> Status[Import]:
    """Turn files of briefs into drafts. Whatever does not come in is named, with the reason."""
    uploads = [Upload(file.name or "", file.read(MAX_FILE_BYTES + 1)) for file in files]
    key = request.headers.get("Idempotency-Key") or secrets.token_urlsafe()
    return Status(201, import_files(*granted(request), uploads, key))


@router.get("/imports/{int:pk}", auth=Bearer(_import_for), response=ImportFacts)
def show_import(request: HttpRequest, pk: int) -> ImportFacts:
    """What became of each file."""
    return ImportFacts.model_validate(granted(request)[1])


@router.get("/deferred", response=Page[Deferring])
def list_deferred(request: HttpRequest, filters: Query[DeferredFilters]) -> Page[Deferring]:
    """The runs that left something out of scope, the newest first."""
    actor, _ = granted(request)
    runs = runs_that_defer(actor).select_related("project", "version")
    page = filters.of(
        runs.filter(project=project_for(actor, filters.project)) if filters.project else runs, lambda x: x
    )
    return Page(items=[_deferring(*each) for each in deferrals_of(page.items)], next_offset=page.next_offset)


@router.post("/runs/{int:pk}/deferred/{item}/brief", auth=RUN_TO_FOLLOW, response={201: BriefFacts})
def follow_up_run(request: HttpRequest, pk: int, item: str) -> Status[BriefFacts]:
    """Draft a brief for an item that a run deferred, such as O1. Asked again, it gives the same one."""
    actor, run = granted(request)
    return _follow_up(actor, run.project, [run.contract], item, f"run {pk}")


@router.post("/briefs/{int:pk}/deferred/{item}/brief", auth=TO_WRITE, response={201: BriefFacts})
def follow_up_brief(request: HttpRequest, pk: int, item: str) -> Status[BriefFacts]:
    """Draft a brief for an item that another brief defers."""
    actor, brief = granted(request)
    return _follow_up(actor, brief.project, check(brief.text).briefs[:1], item, f"B-{pk}")


def _deferring(run: Run, deferrals: list[Deferral]) -> Deferring:
    items = [DeferredItem(**dict(each.item), follow_up=each.follow_up) for each in deferrals]
    return Deferring(run=run.pk, project=run.project.name, title=run.title, deferred=items)


def _follow_up(actor: User, project: Project, contracts: list[Contract], item: str, origin: str) -> Status[BriefFacts]:
    for contract in contracts:
        for each in contract.out_of_scope:
            if each.id == item:
                return Status(201, facts_of(follow_up(actor, Deferral(project, contract, each), origin)))
    raise Http404(f"OUT OF SCOPE of {origin} has no such item.")
