from datetime import datetime
from typing import Literal

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest
from ninja import Query, Router
from pydantic import Base64Bytes, Field

from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, granted
from trident.projects.lookup import project_to_administer
from trident.projects.models import Project
from trident.projects.settings import Policy
from trident.sandbox.services import Services
from trident.supplies import actions
from trident.supplies.models import Supply


def project_to_supply(actor: User, project: str, **_: object) -> Project:
    return project_to_administer(actor, project)


router = Router(tags=["Projects"], auth=Bearer(project_to_supply))


class VariableBody(Body):
    value: str | None = None
    given_to: list[Literal["setup", "checks", "agents"]]
    secret: bool = True

    @property
    def content(self) -> bytes | None:
        return None if self.value is None else self.value.encode()


class FileBody(VariableBody):
    base64: Base64Bytes | None = None


class SupplyName(Answer):
    kind: str
    name: str


class SupplyFacts(SupplyName):
    secret: bool
    given_to: list[str]
    changed: datetime
    changed_by: str
    value: str | None = Field(description="Null if it is secret, or is not text.")


class ServicesInEffect(Answer):
    services: Services


@router.get("/projects/{project}/environment", response=Page[SupplyFacts])
def show_environment(request: HttpRequest, project: str, paging: Query[Paging]) -> Page[SupplyFacts]:
    """The project's variables and files."""
    return paging.of(granted(request)[1].supplies.all(), _supply)


@router.get("/projects/{project}/services", response=ServicesInEffect)
def show_services(request: HttpRequest, project: str) -> ServicesInEffect:
    """The servers that its rooms get, from its settings or else from trident.toml."""
    _, found = granted(request)
    return ServicesInEffect(services=Policy.at(found.mirror, found.tip).under(found.settings).services or {})


@router.put("/projects/{project}/variables/{name}", response=SupplyFacts)
def set_variable(request: HttpRequest, project: str, name: str, body: VariableBody) -> SupplyFacts:
    """Add or change a variable. Without a value, the stored one stays."""
    return _set(request, Supply.Kind.VARIABLE, name, body, body.content)


@router.delete("/projects/{project}/variables/{name}", response=SupplyName)
def remove_variable(request: HttpRequest, project: str, name: str) -> SupplyName:
    """Remove a variable."""
    return _remove(request, Supply.Kind.VARIABLE, name)


@router.put("/projects/{project}/files/{path:name}", response=SupplyFacts)
def set_file(request: HttpRequest, project: str, name: str, body: FileBody) -> SupplyFacts:
    """Add or change a file, as text or as base64."""
    if body.value is not None and body.base64 is not None:
        raise ValidationError("Give value or base64, not both.")
    return _set(request, Supply.Kind.FILE, name, body, body.content if body.base64 is None else body.base64)


@router.delete("/projects/{project}/files/{path:name}", response=SupplyName)
def remove_file(request: HttpRequest, project: str, name: str) -> SupplyName:
    """Remove a file."""
    return _remove(request, Supply.Kind.FILE, name)


def _set(request: HttpRequest, kind: str, name: str, body: VariableBody, content: bytes | None) -> SupplyFacts:
    actor, project = granted(request)
    return _supply(
        actions.supply(actor, project, kind, name, content=content, given_to=body.given_to, secret=body.secret)
    )


def _remove(request: HttpRequest, kind: str, name: str) -> SupplyName:
    actor, project = granted(request)
    if not (row := project.supplies.filter(kind=kind, name=name).first()):
        raise Http404(f"The project has no {kind} “{name}”.")
    actions.remove_supply(actor, row)
    return SupplyName(kind=kind, name=name)


def _supply(row: Supply) -> SupplyFacts:
    shown = ("kind", "name", "secret", "given_to", "changed", "changed_by")
    return SupplyFacts(**{field: getattr(row, field) for field in shown}, value=row.shown)
