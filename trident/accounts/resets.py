"""A forgotten password. Trident sends no mail, so an admin or the host's command line gives the link."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from trident.accounts.actions import require_admin
from trident.accounts.models import ResetLink, User, digest
from trident.accounts.models.tokens import has_not_outlived_its_token
from trident.accounts.signals import credentials_replaced
from trident.accounts.ways import drop_second_factors
from trident.audit.log import record

HOURS = 24


@transaction.atomic
def give_reset_link(actor: User, person: User, *, drop_factors: bool = False) -> str:
    """The link's secret. It voids the person's earlier link, and changes nothing until it is used."""
    require_admin(actor)
    if not User.objects.filter(pk=person.pk, is_active=True).exists():
        raise ValidationError(f"{person.username} has been removed. Restore the account first.")
    secret, expires = secrets.token_urlsafe(32), timezone.now() + timedelta(hours=HOURS)
    link = {"digest": digest(secret), "drops_factors": drop_factors, "given_by": actor.username, "expires": expires}
    ResetLink.objects.update_or_create(user=person, defaults=link | {"made_with_id": actor.token_id})
    record(actor, "reset_link.given", person.username, drops_second_factors=drop_factors)
    return secret


def reset_link(secret: str) -> ResetLink | None:
    valid = ResetLink.objects.filter(has_not_outlived_its_token(), expires__gt=timezone.now(), user__is_active=True)
    return valid.filter(digest=digest(secret)).first()


def reset_password(secret: str, password: str) -> User:
    """The new password ends every session of the account, and the tokens that any session could have made."""
    hashed = make_password(password)  # Slow on purpose, so not inside the transaction.
    with transaction.atomic():
        if not (link := reset_link(secret)):
            raise ValidationError("This link has been used or replaced.")
        user = link.user
        if user.can_sign_in:
            user.tokens.revoke(user)
        user.password = hashed
        user.save(update_fields=["password"])
        if link.drops_factors:
            drop_second_factors(user)
        record(
            user, "password.reset", user.username, link_from=link.given_by, dropped_second_factors=link.drops_factors
        )
        link.delete()
        credentials_replaced.send(User, user=user)
    return user
