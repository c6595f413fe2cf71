"""What a writer asks about a project's repository."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from briefs.api.drafts import AS_AUTHOR
from briefs.editor.pins import Pin
from briefs.editor.repository import complete, find_sections, look_again, quote_from, require_repository
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, granted
from trident.projects.lookup import project_for

router = Router(tags=["Briefs"], auth=Bearer(project_for))


class Typed(Paging):
    q: Annotated[str, Field(max_length=200)] = ""


class Tip(Answer):
    commit: str | None
    reached: bool = Field(description="Whether the remote answered. If not, the last known commit stands.")


class SpecSection(Answer):
    path: str
    key: str
    heading: str
    line: int


class SpecQuote(Answer):
    commit: str
    text: str = Field(description="Ready to stand in a brief's SPEC.")


@router.post("/projects/{name}/refresh", auth=AS_AUTHOR, response=Tip)
def refresh(request: HttpRequest, name: str) -> Tip:
    """Look at the target branch again."""
    actor, project = granted(request)
    reached = look_again(actor, project)
    return Tip(commit=project.tip or None, reached=reached)


@router.get("/projects/{name}/paths", response=Page[str])
def complete_path(request: HttpRequest, name: str, typed: Query[Typed]) -> Page[str]:
    """The paths that best match what was typed."""
    return typed.of(complete(require_repository(granted(request)[1]), typed.q), str)


@router.get("/projects/{name}/sections", response=Page[SpecSection])
def list_sections(request: HttpRequest, name: str, typed: Query[Typed]) -> Page[SpecSection]:
    """The sections of its documents whose path or heading has these words."""
    return typed.of(
        find_sections(require_repository(granted(request)[1]), typed.q),
        lambda found: SpecSection(path=found[0], key=found[1].key, heading=found[1].heading, line=found[1].line),
    )


@router.get("/projects/{name}/quote", response=SpecQuote)
def quote_section(request: HttpRequest, name: str, path: str, key: str) -> SpecQuote:
    """A section, quoted and pinned to the present commit."""
    found = quote_from(granted(request)[1], path, key)
    return SpecQuote(commit=found.commit, text=Pin.of(found).as_text())
