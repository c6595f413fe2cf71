"""What an admin does to a person."""

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.http import Http404
from django.utils import timezone

from trident import bells
from trident.accounts.actions import require_admin
from trident.accounts.models import ResetLink, User
from trident.accounts.signals import person_removed
from trident.accounts.ways import drop_second_factors, links_of
from trident.audit.log import record
from trident.people.models import Invitation
from trident.projects.actions import change_project, set_role
from trident.projects.models import Member, Project


def everyone(actor: User) -> QuerySet[User]:
    require_admin(actor)
    roles = Member.objects.select_related("project").only("user", "role", "project__name")
    related = (Prefetch("memberships", roles), "authenticator_set", "socialaccount_set")
    return User.objects.order_by("-is_active", "username").prefetch_related(*related)


def person_for(actor: User, person: str) -> User:
    if found := everyone(actor).filter(username=person).first():
        return found
    raise Http404(f"There is no account named “{person}”.")


@transaction.atomic
def set_admin(actor: User, name: str, admin: bool) -> None:
    person = person_for(actor, name)
    if not person.is_active:
        raise ValidationError(f"{name} has been removed. Restore the account first.")
    if person.is_superuser == admin:
        return
    if not admin:
        _step_down(actor, person)
    User.objects.filter(pk=person.pk).update(is_superuser=admin)
    record(actor, "admin.changed", name, admin={"from": not admin, "to": admin})
    _tell_open_pages()


@transaction.atomic
def remove_person(actor: User, name: str) -> None:
    """Their name stays on what they did. Every way in ends, and none returns if the account is restored."""
    person = person_for(actor, name)
    if not person.is_active:
        return
    if person.is_superuser:
        _step_down(actor, person)
    for member in Member.objects.filter(user=person):
        set_role(actor, member.project, name, None)
    # A session is bound to the password's hash, and each unusable one is different.
    User.objects.filter(pk=person.pk).update(is_active=False, is_superuser=False, password=make_password(None))
    person.tokens.filter(revoked=None).update(revoked=timezone.now())
    drop_second_factors(person)
    links_of(user=person).delete()
    ResetLink.objects.filter(user=person).delete()
    person_removed.send(User, user=person)
    record(actor, "person.removed", name, was_admin=person.is_superuser)
    _tell_open_pages()


@transaction.atomic
def restore_person(actor: User, name: str) -> None:
    """With no role, and no way to sign in until they are given a reset link."""
    if User.objects.filter(pk=person_for(actor, name).pk, is_active=False).update(is_active=True):
        record(actor, "person.restored", name)


def _step_down(actor: User, admin: User) -> None:
    """What stood on this admin's authority ends with it: their links, and the gates that approve in their name."""
    name, admins = admin.username, User.objects.admins()
    present = admins.able_to_sign_in()
    if not (present if present.filter(pk=admin.pk).exists() else admins).exclude(pk=admin.pk).exists():
        raise ValidationError(f"{name} is the last admin. First make an admin of someone else who can sign in.")
    for invitation in Invitation.objects.open().filter(given_by=name):
        record(actor, "invitation.revoked", invitation.note)
        invitation.delete()
    ResetLink.objects.filter(given_by=name).delete()
    for project in Project.objects.all():
        if gates := {gate: "human" for gate, opener in project.gates_opened_by.items() if opener == name}:
            change_project(actor, project, settings=gates)


def _tell_open_pages() -> None:
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))
