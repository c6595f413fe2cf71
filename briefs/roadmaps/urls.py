from collections.abc import Callable

from django.urls import URLPattern, path

from briefs.roadmaps import actions, document, editing, milestones, proposals, starting, views
from trident.projects.models import Role


def _button(route: str, action: Callable[..., object], name: str, **options: object) -> URLPattern:
    return path(f"roadmaps/<int:pk>/{route}", views.act, {"action": action, **options}, name=name)


urlpatterns = [
    path("roadmaps", views.roadmaps, name="roadmaps"),
    path("roadmaps/new", editing.choose_project, name="new_roadmap"),
    path("roadmaps/new/<str:name>", editing.new_roadmap, name="new_roadmap_in"),
    path("roadmaps/interview", editing.new_project, name="interview"),
    path("roadmaps/<int:pk>/delete", views.delete, name="delete_roadmap"),
    path("roadmaps/<int:pk>/spec", editing.spec, name="roadmap_spec"),
    path("roadmaps/<int:pk>/start", editing.start, name="start_roadmap"),
    path("roadmaps/<int:pk>/milestones/new", editing.milestone, name="new_milestone"),
    path("roadmaps/<int:pk>/milestones/<int:number>", editing.milestone, name="milestone"),
    _button("milestones/<int:number>/drop", milestones.drop_milestone, "drop_milestone"),
    _button("pause", starting.pause, "pause_roadmap", role=Role.MAINTAINER),
    _button("replan", actions.replan, "replan", words="note"),
    _button("cancel", actions.cancel_planning, "cancel_planning"),
    _button("document", document.add_document, "add_document", words="path"),
    _button("proposals/<int:proposal>/accept", proposals.accept, "accept_replan"),
    _button("proposals/<int:proposal>/discard", proposals.discard, "discard_replan"),
]
