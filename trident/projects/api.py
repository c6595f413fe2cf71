from typing import Annotated, Any, Literal

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from trident.accounts.actions import change_profile
from trident.accounts.clock import set_zone
from trident.api.paging import Page, Paging
from trident.api.route import ACCOUNT, ADMIN, Answer, Bearer, Body, granted
from trident.projects import actions
from trident.projects.lookup import project_for, project_to_administer
from trident.projects.models import Project, Role
from trident.projects.settings import Settings

router = Router(tags=["Projects"])


ChosenSettings = Annotated[
    dict[str, Any] | None, Field(description="Any of the fields of Settings. Null restores one's default.")
]


class ProjectBody(Body):
    name: str
    source: str
    base: str | None = None
    settings: ChosenSettings = None


class ProjectChange(Body):
    base: str | None = None
    settings: ChosenSettings = None
    allowed_hosts: list[str] | None = None


class ProfileBody(Body):
    name: str | None = None
    email: str | None = None
    zone: str | None = Field(None, description="An IANA name, such as Europe/Berlin.")


class MemberBody(Body):
    role: Literal["viewer", "author", "maintainer"] | None


class ProjectFacts(Answer):
    name: str
    source: str
    base: str
    allowed_hosts: list[str]
    settings: Settings


class RoleGiven(MemberBody):
    name: str


class Me(Answer):
    username: str
    name: str
    email: str
    zone: str | None
    admin: bool


@router.post("/projects", auth=ADMIN, response={201: ProjectFacts})
def add_project(request: HttpRequest, body: ProjectBody) -> Status[ProjectFacts]:
    """Add a project. It answers once the repository is mirrored."""
    actor, _ = granted(request)
    return Status(201, _project(actions.add_project(actor, **body.model_dump(exclude_none=True))))


@router.get("/projects", response=Page[ProjectFacts])
def list_projects(request: HttpRequest, paging: Query[Paging]) -> Page[ProjectFacts]:
    """Those on which you have a role."""
    actor, _ = granted(request)
    return paging.of(Project.objects.visible_to(actor), _project)


@router.get("/projects/{name}", auth=Bearer(project_for), response=ProjectFacts)
def show_project(request: HttpRequest, name: str) -> ProjectFacts:
    """A project, with every setting in force."""
    _, project = granted(request)
    return _project(project)


@router.patch("/projects/{name}", auth=Bearer(project_to_administer), response=ProjectFacts)
def change_project(request: HttpRequest, name: str, body: ProjectChange) -> ProjectFacts:
    """Change its settings, its target branch or its allowed hosts."""
    return _project(actions.change_project(*granted(request), **dict(body)))


@router.put("/projects/{name}/members/{member}", auth=Bearer(project_to_administer), response=RoleGiven)
def set_role(request: HttpRequest, name: str, member: str, body: MemberBody) -> RoleGiven:
    """Give an account a role, or with null take it away."""
    actor, project = granted(request)
    actions.set_role(actor, project, member, Role[body.role.upper()] if body.role else None)
    return RoleGiven(name=member, role=body.role)


@router.get("/me", response=Me, tags=["People"])
def show_me(request: HttpRequest) -> Me:
    """Your account."""
    actor, _ = granted(request)
    names = {"username": actor.username, "name": actor.get_full_name(), "email": actor.email}
    return Me(**names, zone=actor.time_zone or None, admin=actor.maintains_everything)


@router.patch("/me", auth=ACCOUNT, response=Me, tags=["People"])
def change_me(request: HttpRequest, body: ProfileBody) -> Me:
    """Change your time zone, or the name and address by which commits credit you."""
    actor, _ = granted(request)
    with transaction.atomic():
        change_profile(actor, name=body.name, email=body.email)
        if body.zone is not None:
            set_zone(actor, body.zone)
    return show_me(request)


def _project(project: Project) -> ProjectFacts:
    return ProjectFacts.model_validate(project)
