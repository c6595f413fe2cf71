"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from briefs.models import Brief, Template
from trident.accounts.models import User
from trident.projects.lookup import row_for
from trident.projects.models import Role


def brief_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Brief:
    return row_for(actor, Brief.objects.visible_to(actor).select_related("project"), pk, role)


def template_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Template:
    return row_for(actor, Template.objects.visible_to(actor), pk, role)
