"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.projects.models import Project, Role

M = TypeVar("M", bound=Model)


def project_for(actor: User, name: str, role: Role = Role.VIEWER) -> Project:
    project = Project.objects.visible_to(actor).filter(name=name).first()
    if project is None:
        raise Http404(f"There is no project “{name}”.")
    project.require(actor, role)
    return project


def project_to_administer(actor: User, name: str, **_: object) -> Project:
    """It ignores a route's other path values."""
    project = project_for(actor, name)
    require_admin(actor)
    return project


def row_for(actor: User, visible: QuerySet[M], pk: int, role: Role) -> M:
    """One of a project's rows, from those that are `visible` to the actor, who must have the role there."""
    return permitted(actor, visible.filter(pk=pk).first(), role, f"{visible.model._meta.verbose_name} {pk}")


def permitted(actor: User, row: M | None, role: Role, name: str) -> M:
    """A row that was looked for among those visible to the actor, who must have the role on its project."""
    project: Project | None = getattr(row, "project", None)
    if row is None or project is None:
        raise Http404(f"There is no {name}.")
    project.require(actor, role)
    return row


def project_ids(actor: User, role: Role) -> set[int]:
    """Those on which the actor has the role."""
    return set(Project.objects.visible_to(actor, role).values_list("pk", flat=True))
