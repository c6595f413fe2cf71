"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from django.http import Http404

from briefs.roadmaps.models import Milestone, Roadmap
from trident.accounts.models import User
from trident.projects.lookup import row_for
from trident.projects.models import Role


def roadmap_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Roadmap:
    return row_for(actor, Roadmap.objects.visible_to(actor).select_related("project", "document_run"), pk, role)


def milestone_for(actor: User, pk: int, number: int, role: Role = Role.VIEWER) -> Milestone:
    milestone = roadmap_for(actor, pk, role).milestones.filter(number=number, dropped=False).first()
    if milestone is None:
        raise Http404(f"Roadmap {pk} has no milestone {number}.")
    return milestone
