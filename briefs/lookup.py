"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from django.http import Http404

from briefs.models import Brief
from trident.accounts.models import User
from trident.projects.models import Role


def brief_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Brief:
    brief = Brief.objects.visible_to(actor).select_related("project").filter(pk=pk).first()
    if brief is None:
        raise Http404(f"There is no brief {pk}.")
    brief.project.require(actor, role)
    return brief
