"""The list of roadmaps, and a roadmap's buttons."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from briefs.roadmaps.actions import delete_roadmap
from briefs.roadmaps.lookup import roadmap_for
from briefs.roadmaps.models import Roadmap
from trident.accounts.views import SignedIn, page_of, telling_refusal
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


@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    found = roadmap_for(request.user, pk, Role.AUTHOR)
    with telling_refusal(request):
        delete_roadmap(request.user, found)
        messages.success(request, found.title, extra_tags="removed")
        return redirect("roadmaps")
    return redirect("roadmap", pk)


@require_POST
def act(
    request: SignedIn, pk: int, action: Callable[..., object], role: Role = Role.AUTHOR, words: str = "", **ids: int
) -> HttpResponse:
    """`words` names the one field that the action takes, if any."""
    found = roadmap_for(request.user, pk, role)
    with telling_refusal(request):
        action(request.user, found, *ids.values(), **{name: request.POST[name] for name in {words} & {*request.POST}})
    return redirect("roadmap", pk)
