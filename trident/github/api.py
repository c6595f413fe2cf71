from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Bearer, Body, Id, Removed, granted
from trident.github import connecting, repositories
from trident.github.lookup import connection_for, repository_for, repository_to_change
from trident.github.models import Connection, Repository
from trident.github.webhooks import hook_url

router = Router(tags=["GitHub"])


class ConnectionBody(Body):
    url: str | None = None
    token: str | None = None
    app_id: Id | None = None
    private_key: str | None = None
    webhook_secret: str | None = None


class RepositoryBody(Body):
    repository: str
    name: str | None = None
    base: str | None = None
    settings: dict[str, Any] | None = None


class ConnectionFacts(Answer):
    id: int
    kind: str
    login: str
    trouble: str
    last_delivery: datetime | None
    url: str
    api_url: str
    webhook_url: str


class OfferedRepository(Answer):
    repository: str
    private: bool
    project: str | None
    connection: int | None


class RepositoryFacts(Answer):
    project: str
    repository: str
    url: str
    connection: int
    missing: list[str] = Field(description="Permissions that Trident needs, and lacks.")
    optional: list[str]
    problem: str
    polled: datetime | None


@router.post("/github/connections", auth=ADMIN, response={201: ConnectionFacts})
def connect(request: HttpRequest, body: ConnectionBody) -> Status[ConnectionFacts]:
    """Connect to GitHub with a personal token, or with an App's id and key."""
    actor, _ = granted(request)
    given = body.model_dump(exclude_none=True)
    credential = given.keys() - {"url", "webhook_secret"}
    if credential == {"token"}:
        return Status(201, _connection(connecting.connect_token(actor, **given)))
    if credential == {"app_id", "private_key"}:
        return Status(201, _connection(connecting.connect_app(actor, **given)))
    raise ValidationError("Give either token, or app_id and private_key.")


@router.get("/github/connections", auth=ADMIN, response=Page[ConnectionFacts])
def list_connections(request: HttpRequest, paging: Query[Paging]) -> Page[ConnectionFacts]:
    """Every connection. No credential is shown."""
    return paging.of(Connection.objects.all(), _connection)


@router.delete("/github/connections/{int:pk}", auth=Bearer(connection_for), response=Removed)
def disconnect(request: HttpRequest, pk: int) -> dict[str, Any]:
    """Remove a connection that no project uses."""
    connecting.disconnect(*granted(request))
    return {"id": pk}


@router.get("/github/connections/{int:pk}/repositories", auth=Bearer(connection_for), response=Page[OfferedRepository])
def list_repositories(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[OfferedRepository]:
    """The repositories that a connection reaches."""
    return paging.of(repositories.reachable(*granted(request)), OfferedRepository.model_validate)


@router.post("/github/connections/{int:pk}/projects", auth=Bearer(connection_for), response={201: RepositoryFacts})
def add_repository(request: HttpRequest, pk: int, body: RepositoryBody) -> Status[dict[str, Any]]:
    """Add one of them as a project."""
    return Status(
        201, _repository(repositories.add_repository(*granted(request), **body.model_dump(exclude_none=True)))
    )


@router.get("/projects/{name}/github", auth=Bearer(repository_for), response=RepositoryFacts)
def show_repository(request: HttpRequest, name: str) -> dict[str, Any]:
    """How a project stands with GitHub."""
    return _repository(granted(request)[1])


@router.post("/projects/{name}/github/check", auth=Bearer(repository_to_change), response=RepositoryFacts)
def check_repository(request: HttpRequest, name: str) -> dict[str, Any]:
    """Read its permissions again."""
    actor, repository = granted(request)
    repositories.check_again(actor, repository)
    return _repository(repository)


def _connection(connection: Connection) -> ConnectionFacts:
    shown = {field: getattr(connection, field) for field in ("id", "kind", "login", "trouble", "last_delivery")}
    return ConnectionFacts(
        **shown, url=connection.web_url, api_url=connection.api_url, webhook_url=hook_url(connection.key)
    )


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
