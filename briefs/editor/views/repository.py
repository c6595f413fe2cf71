"""What the editor asks about a project's repository."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from briefs.editor.neighbours import open_briefs
from briefs.editor.pins import Pin
from briefs.editor.repository import (
    complete,
    find_sections,
    look_again,
    quote_from,
    require_repository,
    warm,
)
from briefs.editor.suggestions import likely_files
from briefs.editor.views.answers import refusing
from briefs.editor.working import WorkingCopy
from briefs.grounding import Repository
from trident.accounts.views import SignedIn
from trident.projects.lookup import project_for
from trident.projects.models import Role


@require_POST
@refusing
def tip(request: SignedIn, name: str) -> HttpResponse:
    project = project_for(request.user, name, Role.AUTHOR)
    reached = look_again(request.user, project)
    warm(project)
    open_briefs(project)
    return JsonResponse({"reached": reached})


@refusing
def paths(request: SignedIn, name: str) -> HttpResponse:
    return JsonResponse({"paths": complete(_repository(request, name), request.GET.get("typed", ""))})


@require_POST
@refusing
def likely(request: SignedIn, name: str) -> HttpResponse:
    project = project_for(request.user, name, Role.AUTHOR)
    found = likely_files(project, WorkingCopy.sent_with(request).text)
    return render(request, "briefs/editor/likely.html", {"paths": found})


@refusing
def sections(request: SignedIn, name: str) -> HttpResponse:
    query = request.GET.get("query", "")
    context = {"found": find_sections(_repository(request, name), query), "query": query}
    return render(request, "briefs/editor/sections.html", context)


@refusing
def quote(request: SignedIn, name: str) -> HttpResponse:
    found = quote_from(project_for(request.user, name), request.GET.get("path", ""), request.GET.get("key", ""))
    return JsonResponse(Pin.of(found).model_dump())


def _repository(request: SignedIn, name: str) -> Repository:
    return require_repository(project_for(request.user, name))
