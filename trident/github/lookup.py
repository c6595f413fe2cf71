"""Fetching and authorising in one step."""

from django.http import Http404

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.github.models import Connection, Repository
from trident.projects.lookup import project_for
from trident.projects.models import Role


def connection_for(actor: User, pk: int) -> Connection:
    require_admin(actor)
    if connection := Connection.objects.filter(pk=pk).first():
        return connection
    raise Http404("There is no such connection.")


def repository_for(actor: User, name: str, role: Role = Role.VIEWER, **_: object) -> Repository:
    if repository := Repository.objects.filter(project=project_for(actor, name, role)).first():
        return repository
    raise Http404(f"The project “{name}” is not on GitHub.")


def repository_to_change(actor: User, name: str) -> Repository:
    repository = repository_for(actor, name)
    require_admin(actor)
    return repository
