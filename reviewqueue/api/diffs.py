"""A run's change, file by file. A diff's `key` names its two commits, so all its parts agree."""

from itertools import islice
from typing import Literal

from django.http import Http404, HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import Field

from reviewqueue.runs.diff.comparison import Comparison
from reviewqueue.runs.diff.files import File
from reviewqueue.runs.diff.markup import visible
from reviewqueue.runs.diff.notes import Notes
from reviewqueue.runs.diff.portions import Reader
from reviewqueue.runs.diff.rows import FULL_WIDTH, Line
from reviewqueue.runs.looks import record_look, set_viewed, since_last_look
from reviewqueue.runs.views.diff import blob
from trident.accounts.models import Scope, User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, as_page, gives, granted
from trident.jobs.models import Decision
from trident.pipeline.lookup import decision_for, run_for
from trident.projects.models import Role

router = Router(tags=["Diffs"])
DIFF, FILE = "/runs/{int:pk}/diff/{key}", "/runs/{int:pk}/diff/{key}/files/{int:number}"


class DiffFilters(Paging):
    since: bool = Field(False, description="Only what has changed since your last look, if you have had one.")


class LineFilters(Paging):
    whole: bool = Field(False, description="Every line of the file, not only those near a change.")


class ViewedBody(Body):
    viewed: bool


class DiffFile(Answer):
    number: int
    path: str
    old_path: str | None = Field(description="Null if it is new.")
    old_kind: str | None
    kind: str | None = Field(description="plain file, executable, link or submodule. Null if it was removed.")
    is_text: bool
    added: int
    removed: int
    generated: bool
    viewed: bool


class Diff(Page[DiffFile]):
    key: str
    old: str
    new: str


class DiffLine(Answer):
    old: int | None = Field(description="Null if it is added.")
    new: int | None = Field(description="Null if it is removed.")
    text: str = Field(description="A character that cannot be seen is spelt out, as in ⟨U+202E⟩.")
    cut: int = Field(description="How many characters of a very long line are left out.")


class Looked(Answer):
    head: str


def comparison_for(actor: User, pk: int, key: str, role: Role = Role.VIEWER, **_: object) -> Comparison:
    return Comparison.named(run_for(actor, pk, role), key)


@router.get("/runs/{int:pk}/diff", auth=Bearer(run_for), response=Diff)
def show_diff(request: HttpRequest, pk: int, filters: Query[DiffFilters]) -> Diff:
    """The files that the run has changed so far."""
    actor, run = granted(request)
    return _diff(actor, Comparison(run, run.start, run.head), filters)


@router.get("/decisions/{int:pk}/diff", auth=Bearer(decision_for), response=Diff)
def show_card_diff(request: HttpRequest, pk: int, filters: Query[DiffFilters]) -> Diff:
    """Exactly what a merge decision is about, wherever its run has got to since."""
    actor, card = granted(request)
    if card.kind != Decision.Kind.MERGE:
        raise Http404("Only a merge decision has a diff.")
    return _diff(actor, Comparison(run_for(actor, card.job_id), card.subject["start"], card.subject["head"]), filters)


@router.get(FILE, auth=Bearer(comparison_for), response=Page[DiffLine])
def list_lines(request: HttpRequest, pk: int, key: str, number: int, filters: Query[LineFilters]) -> Page[DiffLine]:
    """A file's changed lines, with three on each side."""
    comparison: Comparison = granted(request)[1]
    lines, end = [], filters.offset + filters.limit + 1
    if text := comparison.texts([comparison.file(number)]).get(number):
        rows = text.lines(range(end)) if filters.whole else text.rows(0, ())
        lines = list(islice((row for row in rows if isinstance(row, Line)), end))
    return filters.of(lines, _line)


@router.get(FILE + "/content", auth=Bearer(comparison_for), openapi_extra=gives("*/*"))
def show_content(
    request: HttpRequest, pk: int, key: str, number: int, side: Literal["old", "new"] = "new"
) -> HttpResponse:
    """The whole file, before or after."""
    return blob(as_page(request), pk, key, number, side)


@router.put(FILE + "/viewed", auth=Bearer(comparison_for, Scope.DECIDE), response=ViewedBody)
def mark_viewed(request: HttpRequest, pk: int, key: str, number: int, body: ViewedBody) -> ViewedBody:
    """Tick a file off for yourself, until it changes."""
    actor, comparison = granted(request)
    set_viewed(actor, comparison.run, comparison.file(number), viewed=body.viewed)
    return body


@router.post(DIFF + "/look", auth=Bearer(comparison_for, Scope.DECIDE), response=Looked)
def look(request: HttpRequest, pk: int, key: str) -> Looked:
    """Note that you have seen this diff. Once the run has changed, `since` starts from here."""
    record_look(*granted(request))
    return Looked(head=granted(request)[1].new)


def _diff(actor: User, change: Comparison, filters: DiffFilters) -> Diff:
    since = since_last_look(actor, change) if filters.since else None
    shown = since.comparison if since else change
    viewed = Reader(Notes(shown, actor)).viewed

    def describe(file: File) -> DiffFile:
        return DiffFile(
            **{name: getattr(file, name) for name in ("number", "is_text", "added", "removed")},
            path=visible(file.path),
            old_path=visible(file.old.path) if file.old.blob else None,
            old_kind=file.old.kind if file.old.blob else None,
            kind=file.new.kind if file.new.blob else None,
            generated=file.number in shown.generated,
            viewed=file.mark in viewed,
        )

    return Diff(**dict(filters.of(shown.files, describe)), key=shown.token, old=shown.old, new=shown.new)


def _line(line: Line) -> DiffLine:
    text = line.text.removesuffix("\n")
    cut = max(len(text) - FULL_WIDTH, 0)
    return DiffLine(old=line.old or None, new=line.new or None, text=visible(text[:FULL_WIDTH]), cut=cut)
