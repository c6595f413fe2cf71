"""The only way to an account, apart from the first admin's and those that the host's command line makes."""

import secrets
from collections.abc import Mapping
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from trident.accounts.actions import account_named, require_admin
from trident.accounts.models import Token, User, digest
from trident.audit.log import record
from trident.people.models import Grant, Invitation
from trident.projects.models import Member, Project, Role

USUAL_DAYS, MOST_DAYS = 7, 30


def open_invitations(actor: User) -> QuerySet[Invitation]:
    require_admin(actor)
    return Invitation.objects.open().prefetch_related("grants__project")


@transaction.atomic
def invite(
    actor: User, *, note: str, roles: Mapping[str, Role], admin: bool = False, days: int = USUAL_DAYS
) -> tuple[Invitation, str]:
    """The invitation and its link's secret, which is kept nowhere. `roles` is by the name of the project."""
    require_admin(actor)
    if not 1 <= days <= MOST_DAYS:
        raise ValidationError({"days": f"An invitation lasts from 1 to {MOST_DAYS} days."})
    if not (note := " ".join(note.split())).isprintable():
        raise ValidationError({"note": "Write plain text."})
    projects = {each.name: each for each in Project.objects.all()}
    if unknown := sorted(roles.keys() - projects.keys()):
        raise ValidationError({"roles": f"There is no project “{unknown[0]}”."})
    secret, now = secrets.token_urlsafe(32), timezone.now()
    Invitation.objects.filter(expires__lte=now).delete()
    token_ends = Token.objects.filter(pk=actor.token_id or 0).values_list("expires", flat=True)
    expires = min(filter(None, [now + timedelta(days=days), *token_ends]))
    invitation = Invitation(digest=digest(secret), note=note, admin=admin, given_by=actor.username, expires=expires)
    invitation.made_with_id = actor.token_id
    invitation.full_clean(exclude=["made_with"])
    invitation.save()
    Grant.objects.bulk_create(Grant(invitation=invitation, project=projects[name], role=roles[name]) for name in roles)
    record(actor, "invitation.created", note, admin=admin, roles=invitation.roles, days=days)
    return invitation, secret


@transaction.atomic
def revoke(actor: User, pk: int) -> Invitation:
    if not (invitation := open_invitations(actor).filter(pk=pk).first()):
        raise Http404("There is no such invitation. It may have been used, or have expired.")
    record(actor, "invitation.revoked", invitation.note)
    Invitation.objects.filter(pk=pk).delete()
    return invitation


def invitation_with(its_digest: str) -> Invitation | None:
    return Invitation.objects.open().filter(digest=its_digest).first()


def newcomer(name: str) -> User:
    """Not yet saved. An invitation never opens an account that exists."""
    user = account_named(name)
    if user.pk:
        raise ValidationError({"username": "This name is taken."})
    return user


def accept(its_digest: str, name: str, password: str | None = None) -> User:
    """With no password, the caller links a sign-in service in the same transaction."""
    hashed = make_password(password)  # Slow on purpose, so not inside the transaction.
    with transaction.atomic():
        if not (invitation := invitation_with(its_digest)):
            raise ValidationError("This invitation has been used or revoked, or has expired.")
        user = newcomer(name)
        user.password, user.is_superuser = hashed, invitation.admin
        user.save()
        told = {"invitation": invitation.note, "invited_by": invitation.given_by}
        record(user, "person.joined", user.username, None, admin=invitation.admin, **told)
        for grant in invitation.grants.select_related("project"):
            Member.objects.create(project=grant.project, user=user, role=grant.role)
            role = {"from": None, "to": Role(grant.role).name.lower()}
            record(invitation.given_by, "role.changed", user.username, grant.project, role=role)
        invitation.delete()
    return user
