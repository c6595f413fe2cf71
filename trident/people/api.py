from datetime import datetime
from typing import Annotated, Literal

from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from ninja import Query, Router, Status
from pydantic import Field, StrictBool, StrictInt

from trident.accounts import resets
from trident.accounts.models import User
from trident.accounts.ways import ways_of
from trident.api.paging import Page, Paging
from trident.api.route import ACCOUNT, ADMIN, Answer, Bearer, Body, granted
from trident.people import actions, invitations
from trident.people.members import members_of, roles_of
from trident.people.models import Invitation
from trident.people.signin.providers import origin_of
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(auth=ADMIN, tags=["People"])
OF_A_PERSON = Bearer(actions.person_for)
RoleName = Literal["viewer", "author", "maintainer"]


class WaysToSignIn(Answer):
    password: bool
    authenticator_app: bool
    passkeys: int
    links: dict[str, str] = Field(description="The person's name at each sign-in service, by its key.")


class PersonAccount(Answer):
    username: str
    name: str
    admin: bool
    removed: bool
    roles: dict[str, str]
    sign_in: WaysToSignIn
    last_sign_in: datetime | None


class PersonChange(Body):
    admin: StrictBool | None = None
    removed: Literal[False] | None = Field(None, description="False restores a removed account, with no roles.")


class ResetLinkRequest(Body):
    drop_second_factors: StrictBool = False


class GivenResetLink(Answer):
    url: str
    hours: int


class NewInvitation(Body):
    note: Annotated[str, Field(description="Whom it is for.", max_length=150)]
    roles: dict[str, RoleName] = Field({}, description="By the name of the project.")
    admin: StrictBool = False
    days: Annotated[StrictInt, Field(ge=1, le=invitations.MOST_DAYS)] = invitations.USUAL_DAYS


class OpenInvitation(Answer):
    id: int
    note: str
    roles: dict[str, str]
    admin: bool
    given_by: str
    expires: datetime


class GivenInvitation(OpenInvitation):
    url: str


class ProjectMember(Answer):
    username: str
    name: str
    role: str
    admin: bool


@router.get("/people", response=Page[PersonAccount])
def list_people(request: HttpRequest, paging: Query[Paging]) -> Page[PersonAccount]:
    """Every account, the removed ones last."""
    return paging.of(actions.everyone(granted(request)[0]), _person)


@router.get("/people/{person}", auth=OF_A_PERSON, response=PersonAccount)
def show_person(request: HttpRequest, person: str) -> PersonAccount:
    """One account, with its roles and its ways to sign in."""
    return _person(granted(request)[1])


@router.patch("/people/{person}", auth=OF_A_PERSON, response=PersonAccount)
def change_person(request: HttpRequest, person: str, body: PersonChange) -> PersonAccount:
    """Make or unmake an admin, or restore a removed account. The last admin stays."""
    actor, _ = granted(request)
    with transaction.atomic():
        if body.removed is False:
            actions.restore_person(actor, person)
        if body.admin is not None:
            actions.set_admin(actor, person, body.admin)
    return _person(actions.person_for(actor, person))


@router.delete("/people/{person}", auth=OF_A_PERSON, response=PersonAccount)
def remove_person(request: HttpRequest, person: str) -> PersonAccount:
    """End a person's sessions, tokens, roles and notices at once. The last admin stays."""
    actor, _ = granted(request)
    actions.remove_person(actor, person)
    return _person(actions.person_for(actor, person))


@router.post("/people/{person}/reset-link", auth=OF_A_PERSON, response={201: GivenResetLink})
def give_reset_link(request: HttpRequest, person: str, body: ResetLinkRequest) -> Status[GivenResetLink]:
    """A link by which the person chooses a new password. It is shown only here."""
    secret = resets.give_reset_link(*granted(request), drop_factors=body.drop_second_factors)
    return Status(201, GivenResetLink(url=origin_of(request) + reverse("reset", args=[secret]), hours=resets.HOURS))


@router.get("/me/sign-in", auth=ACCOUNT, response=WaysToSignIn)
def show_my_ways(request: HttpRequest) -> WaysToSignIn:
    """Your ways to sign in. They are changed only in a browser."""
    return _ways(granted(request)[0])


@router.get("/invitations", response=Page[OpenInvitation])
def list_invitations(request: HttpRequest, paging: Query[Paging]) -> Page[OpenInvitation]:
    """The invitations that can still be used."""
    return paging.of(invitations.open_invitations(granted(request)[0]), OpenInvitation.model_validate)


@router.post("/invitations", response={201: GivenInvitation})
def invite(request: HttpRequest, body: NewInvitation) -> Status[GivenInvitation]:
    """A link that makes one account with these roles. It is shown only here."""
    roles = {project: Role[role.upper()] for project, role in body.roles.items()}
    made, secret = invitations.invite(
        granted(request)[0], note=body.note, roles=roles, admin=body.admin, days=body.days
    )
    url = origin_of(request) + reverse("join", args=[secret])
    return Status(201, GivenInvitation(**OpenInvitation.model_validate(made).model_dump(), url=url))


@router.delete("/invitations/{int:pk}", response=OpenInvitation)
def revoke_invitation(request: HttpRequest, pk: int) -> Invitation:
    """Its link stops working."""
    return invitations.revoke(granted(request)[0], pk)


@router.get("/projects/{name}/members", auth=Bearer(project_for), response=Page[ProjectMember])
def list_members(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[ProjectMember]:
    """Everyone who can see the project. An admin maintains it."""
    return paging.of(members_of(*granted(request)), ProjectMember.model_validate)


def _person(user: User) -> PersonAccount:
    return PersonAccount(
        username=user.username,
        name=user.get_full_name(),
        admin=user.is_superuser,
        removed=not user.is_active,
        roles=roles_of(user),
        sign_in=_ways(user),
        last_sign_in=user.last_login,
    )


def _ways(user: User) -> WaysToSignIn:
    ways = ways_of(user)
    return WaysToSignIn.model_validate(ways._asdict() | {"passkeys": len(ways.passkeys)})
