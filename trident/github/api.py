from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from ninja import Router, Status

from trident.github import connecting, repositories
from trident.github.lookup import connection_for, repository_for, repository_to_change
from trident.github.models import Connection, Repository
from trident.github.webhooks import hook_url
from trident.http import ADMIN, Bearer, Body, granted

router = Router()


class ConnectionBody(Body):
    url: str | None = None
    token: str | None = None
    app_id: int | None = None
    private_key: str | None = None
    webhook_secret: str | None = None


class RepositoryBody(Body):
    repository: str
    name: str | None = None
    base: str | None = None
    settings: dict[str, Any] | None = None


@router.post("/github/connections", auth=ADMIN, response={201: dict[str, Any]})
def connect(request: HttpRequest, body: ConnectionBody) -> Status[dict[str, Any]]:
    actor, _ = granted(request)
    given = body.model_dump(exclude_none=True)
    credential = given.keys() - {"url", "webhook_secret"}
    if credential == {"token"}:
        return Status(201, _connection(connecting.connect_token(actor, **given)))
    if credential == {"app_id", "private_key"}:
        return Status(201, _connection(connecting.connect_app(actor, **given)))
    raise ValidationError("Give either token, or app_id and private_key.")


@router.get("/github/connections", auth=ADMIN)
def list_connections(request: HttpRequest) -> dict[str, Any]:
    return {"items": [_connection(connection) for connection in Connection.objects.all()]}


@router.delete("/github/connections/{int:pk}", auth=Bearer(connection_for))
def disconnect(request: HttpRequest, pk: int) -> dict[str, Any]:
    connecting.disconnect(*granted(request))
    return {"id": pk}


@router.get("/github/connections/{int:pk}/repositories", auth=Bearer(connection_for))
def list_repositories(request: HttpRequest, pk: int) -> dict[str, Any]:
    return {"items": repositories.reachable(*granted(request))}


@router.post("/github/connections/{int:pk}/projects", auth=Bearer(connection_for), response={201: dict[str, Any]})
def add_repository(request: HttpRequest, pk: int, body: RepositoryBody) -> Status[dict[str, Any]]:
    return Status(
        201, _repository(repositories.add_repository(*granted(request), **body.model_dump(exclude_none=True)))
    )


@router.get("/projects/{name}/github", auth=Bearer(repository_for))
def show_repository(request: HttpRequest, name: str) -> dict[str, Any]:
    return _repository(granted(request)[1])


@router.post("/projects/{name}/github/check", auth=Bearer(repository_to_change))
def check_repository(request: HttpRequest, name: str) -> dict[str, Any]:
    actor, repository = granted(request)
    repositories.check_again(actor, repository)
    return _repository(repository)


def _connection(connection: Connection) -> dict[str, Any]:
    shown = {field: getattr(connection, field) for field in ("id", "kind", "login", "trouble", "last_delivery")}
    return shown | {"url": connection.web_url, "api_url": connection.api_url, "webhook_url": hook_url(connection.key)}


def _repository(repository: Repository) -> dict[str, Any]:
    return {
        "project": repository.project.name,
        "repository": repository.full_name,
        "url": repository.web_url,
        "connection": repository.connection_id,
        "missing": [each.name for each in repository.missing],
        "optional": [each.name for each in repository.optional],
        "problem": repository.problem,
        "polled": repository.polled,
    }
