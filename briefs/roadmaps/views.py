"""The list of roadmaps, a roadmap's page, and its buttons."""

from collections.abc import Callable

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from briefs.editor.repository import look_again
from briefs.roadmaps.lookup import roadmap_for
from briefs.roadmaps.models import Roadmap
from briefs.roadmaps.standing import standing_of
from trident.accounts.views import SignedIn, page_of, telling_refusal
from trident.jobs.orders import digest
from trident.projects.models import Project, Role


def roadmaps(request: SignedIn) -> HttpResponse:
    kept = Q(milestones__dropped=False)
    counts = {
        "total": Count("milestones", filter=kept),
        "complete": Count("milestones", filter=kept & Q(milestones__accepted__gt="")),
    }
    found = Roadmap.objects.visible_to(request.user).select_related("project").defer("text").annotate(**counts)
    page = page_of(request, found.order_by("-pk"))
    writable = Project.objects.visible_to(request.user, Role.AUTHOR).exists()
    return render(request, "roadmaps/list.html", {"page": page, "writable": writable})


def roadmap(request: SignedIn, pk: int) -> HttpResponse:
    """The page polls with the `mark` of what it shows, and is sent nothing while that stands."""
    found = roadmap_for(request.user, pk)
    standing = standing_of(found)
    if (mark := digest(standing.model_dump_json())) == request.GET.get("mark"):
        return HttpResponse(status=204)
    context = {
        "roadmap": standing,
        "mark": mark,
        "may_write": found.project.permits(request.user, Role.AUTHOR),
        "may_start": found.project.permits(request.user, Role.MAINTAINER),
    }
    return render(request, f"roadmaps/{'standing' if 'mark' in request.GET else 'page'}.html", context)


@require_POST
def refresh(request: SignedIn, pk: int) -> HttpResponse:
    """Sent as the page loads, so that the page itself waits for no remote."""
    look_again(request.user, roadmap_for(request.user, pk, Role.AUTHOR).project)
    return HttpResponse(status=204)


@require_POST
def act(
    request: SignedIn, pk: int, action: Callable[..., object], role: Role = Role.AUTHOR, words: str = "", **ids: int
) -> HttpResponse:
    """`words` names the one field that the action takes, if any."""
    found = roadmap_for(request.user, pk, role)
    with telling_refusal(request):
        action(request.user, found, *ids.values(), **{name: request.POST[name] for name in {words} & {*request.POST}})
    return redirect("roadmap", pk)
