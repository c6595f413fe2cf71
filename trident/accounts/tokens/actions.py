from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from trident.accounts.models import User, digest
from trident.accounts.models.tokens import MAX_NAME, Scope, Token

MAX_TOKENS, MAX_DAYS = 100, 3650
USE_IS_NOTED_EVERY = timedelta(hours=1)


def recognise(secret: str) -> Token | None:
    """A valid token, whose `user` is held to its scope."""
    token = Token.objects.valid().select_related("user").filter(digest=digest(secret)).first()
    if token:
        token.user.token_id, token.user.scope, now = token.pk, Scope(token.scope), timezone.now()
        if not token.used or now - token.used > USE_IS_NOTED_EVERY:
            Token.objects.filter(pk=token.pk).update(used=now)
    return token


def tokens_seen_by(actor: User) -> QuerySet[Token]:
    """An admin sees everyone's. The newest come first."""
    tokens = Token.objects.select_related("user").order_by("-pk")
    return tokens if actor.is_admin else tokens.filter(user=actor)


def token_for(actor: User, pk: int) -> Token:
    if token := tokens_seen_by(actor).filter(pk=pk).first():
        return token
    raise Http404(f"There is no token {pk}.")


@transaction.atomic
def create_token(
    actor: User, name: str, scope: Scope, days: int | None, *, not_after: datetime | None = None
) -> tuple[Token, str]:
    """For the actor's own account. `not_after` is the end of the token that asks, which the new one may not outlast."""
    actor.scope.require(Scope.ALL)
    name = " ".join(name.split())
    if not (name and name.isprintable() and len(name) <= MAX_NAME):
        raise ValidationError({"name": f"Name it for what will use it, in at most {MAX_NAME} characters."})
    if actor.tokens.valid().count() >= MAX_TOKENS:
        raise ValidationError(f"An account has at most {MAX_TOKENS} valid tokens. Revoke one first.")
    expires = timezone.now() + timedelta(days=days) if days else not_after
    if expires and not_after and expires > not_after:
        raise PermissionDenied(f"This token ends on {not_after:%Y-%m-%d}, and cannot make one that lasts longer.")
    return Token.objects.issue(actor, actor, name, scope, expires)


@transaction.atomic
def revoke(actor: User, pk: int) -> Token:
    actor.scope.require(Scope.ALL)
    Token.objects.filter(pk=token_for(actor, pk).pk).revoke(actor)
    return token_for(actor, pk)
