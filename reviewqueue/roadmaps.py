"""A roadmap's page, and its live part."""

from collections.abc import Set
from dataclasses import dataclass

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from briefs.editor.repository import look_again
from briefs.roadmaps.lookup import roadmap_for
from briefs.roadmaps.standing import standing_of
from reviewqueue.live.screens import Drawing, fragments_of
from trident.accounts.models import User
from trident.accounts.views import SignedIn
from trident.jobs.models import Job
from trident.projects.models import Role


@dataclass(frozen=True)
class RoadmapScreen:
    roadmap: int

    @property
    def address(self) -> str:
        return f"/live/roadmaps/{self.roadmap}"

    def shows_any(self, jobs: Set[int]) -> bool:
        """Any run of the project may change the spec."""
        return Job.objects.filter(Q(project__roadmaps=self.roadmap) | Q(kind=Job.OBSTACLE), pk__in=jobs).exists()

    def draw(self, actor: User) -> Drawing:
        found = roadmap_for(actor, self.roadmap)
        context = {
            "screen": self,
            "roadmap": standing_of(found),
            "may_write": found.project.permits(actor, Role.AUTHOR),
            "may_start": found.project.permits(actor, Role.MAINTAINER),
        }
        return Drawing(context, fragments_of("roadmaps", ["standing"], context))


def page(request: SignedIn, pk: int) -> HttpResponse:
    drawing = RoadmapScreen(pk).draw(request.user)
    return render(request, "roadmaps/page.html", {**drawing.context, "live": drawing.fragments})


@require_POST
def refresh(request: SignedIn, pk: int) -> HttpResponse:
    """Sent as the page loads, so that the page itself waits for no remote."""
    look_again(request.user, roadmap_for(request.user, pk, Role.AUTHOR).project)
    return HttpResponse(RoadmapScreen(pk).draw(request.user).fragments["standing"])


urlpatterns = [
    path("roadmaps/<int:pk>", page, name="roadmap"),
    path("roadmaps/<int:pk>/refresh", refresh, name="refresh_roadmap"),
]
