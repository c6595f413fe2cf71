import secrets
from datetime import datetime
from typing import TYPE_CHECKING, Self

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Q
from django.utils import timezone

from trident.accounts.models.digests import digest
from trident.audit.log import record

if TYPE_CHECKING:
    from trident.accounts.models.user import User

MAX_NAME = 80


class Scope(models.IntegerChoices):
    """A ceiling on what a token's account may do. The first three have the numbers of the roles that they allow."""

    READ = 1, "read"
    SUBMIT = 2, "submit"
    DECIDE = 3, "decide"
    ALL = 4, "all"

    def require(self, needed: int) -> None:
        if self < needed:
            raise PermissionDenied(f"This needs a token with the scope “{Scope(needed).label}”, not “{self.label}”.")


class TokenQuerySet(models.QuerySet["Token"]):
    def valid(self) -> Self:
        return self.filter(Q(expires=None) | Q(expires__gt=timezone.now()), revoked=None, user__is_active=True)

    def issue(
        self,
        actor: "User",
        user: "User",
        name: str = "trident token",
        scope: Scope = Scope.ALL,
        expires: datetime | None = None,
    ) -> tuple["Token", str]:
        """The token and its secret, which is kept nowhere. The caller has checked permission, in a transaction."""
        secret = f"trident_{secrets.token_urlsafe(32)}"
        facts = {"name": name, "scope": scope, "expires": expires, "digest": digest(secret)}
        token = self.create(user_id=user.pk, made_with_id=actor.token_id, **facts)
        until = expires and expires.isoformat()
        record(actor, "token.created", name, account=user.get_username(), scope=scope.label, expires=until)
        return token, secret

    def revoke(self, actor: "User") -> None:
        """With the tokens that they made, and so on down. The caller has checked permission, in a transaction."""
        tokens = list(Token.objects.filter(pk__in=self.values("pk"), revoked=None).select_related("user"))
        while tokens:
            Token.objects.filter(pk__in=[each.pk for each in tokens]).update(revoked=timezone.now())
            for each in tokens:
                record(actor, "token.revoked", each.name, account=each.user.username)
            tokens = list(Token.objects.filter(made_with__in=tokens, revoked=None).select_related("user"))


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=MAX_NAME, default="trident token")
    scope = models.PositiveSmallIntegerField(choices=Scope, default=Scope.ALL)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True)
    revoked = models.DateTimeField(null=True)
    # Right to within an hour, so that a request seldom has to write.
    used = models.DateTimeField(null=True)
    made_with = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    objects = TokenQuerySet.as_manager()

    @property
    def state(self) -> str:
        if self.revoked:
            return "revoked"
        return "expired" if self.expires and self.expires <= timezone.now() else "valid"


def has_not_outlived_its_token() -> Q:
    """For a link that lets someone in, which may have been `made_with` a token."""
    return Q(made_with=None) | Q(made_with__in=Token.objects.valid())
