from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest
from ninja import Router
from pydantic import Base64Bytes

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.http import Bearer, Body, granted
from trident.projects.lookup import project_for
from trident.projects.models import Project
from trident.supplies import actions
from trident.supplies.models import Supply


def project_to_supply(actor: User, project: str, **_: object) -> Project:
    found = project_for(actor, project)
    require_admin(actor)
    return found


router = Router(auth=Bearer(project_to_supply))


class VariableBody(Body):
    value: str | None = None
    given_to: list[Literal["setup", "checks", "agents"]]
    secret: bool = True

    @property
    def content(self) -> bytes | None:
        return None if self.value is None else self.value.encode()


class FileBody(VariableBody):
    base64: Base64Bytes | None = None


@router.get("/projects/{project}/environment")
def show_environment(request: HttpRequest, project: str) -> dict[str, Any]:
    return {"items": [_supply(each) for each in granted(request)[1].supplies.all()]}


@router.put("/projects/{project}/variables/{name}")
def set_variable(request: HttpRequest, project: str, name: str, body: VariableBody) -> dict[str, Any]:
    return _set(request, Supply.Kind.VARIABLE, name, body, body.content)


@router.delete("/projects/{project}/variables/{name}")
def remove_variable(request: HttpRequest, project: str, name: str) -> dict[str, Any]:
    return _remove(request, Supply.Kind.VARIABLE, name)


@router.put("/projects/{project}/files/{path:name}")
def set_file(request: HttpRequest, project: str, name: str, body: FileBody) -> dict[str, Any]:
    if body.value is not None and body.base64 is not None:
        raise ValidationError("Give value or base64, not both.")
    return _set(request, Supply.Kind.FILE, name, body, body.content if body.base64 is None else body.base64)


@router.delete("/projects/{project}/files/{path:name}")
def remove_file(request: HttpRequest, project: str, name: str) -> dict[str, Any]:
    return _remove(request, Supply.Kind.FILE, name)


def _set(request: HttpRequest, kind: str, name: str, body: VariableBody, content: bytes | None) -> dict[str, Any]:
    actor, project = granted(request)
    return _supply(
        actions.supply(actor, project, kind, name, content=content, given_to=body.given_to, secret=body.secret)
    )


def _remove(request: HttpRequest, kind: str, name: str) -> dict[str, Any]:
    actor, project = granted(request)
    if not (row := project.supplies.filter(kind=kind, name=name).first()):
        raise Http404(f"The project has no {kind} “{name}”.")
    actions.remove_supply(actor, row)
    return {"kind": kind, "name": name}


def _supply(row: Supply) -> dict[str, Any]:
    shown = ("kind", "name", "secret", "given_to", "changed", "changed_by")
    return {field: getattr(row, field) for field in shown} | {"value": row.shown}
