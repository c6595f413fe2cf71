from typing import ClassVar, Self

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models import Q

from trident.accounts.models.tokens import Scope


class UserQuerySet(models.QuerySet["User"]):
    def admins(self) -> Self:
        return self.filter(is_active=True, is_superuser=True)

    def able_to_sign_in(self) -> Self:
        """The others have only tokens."""
        by_password = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
        return self.filter(by_password | Q(socialaccount__isnull=False), is_active=True).distinct()


class People(UserManager["User"]):
    use_in_migrations = False

    def get_queryset(self) -> UserQuerySet:
        return UserQuerySet(self.model, using=self._db)

    def admins(self) -> UserQuerySet:
        return self.get_queryset().admins()


class User(AbstractUser):
    """Never deleted or renamed, because records name it. A removed person's account is inactive."""

    time_zone = models.CharField(max_length=64, blank=True)  # An IANA name, or empty until the person has one.

    objects: ClassVar[People] = People()

    # Not stored: the token by which this actor came, and its ceiling.
    token_id: int | None = None
    scope = Scope.ALL

    @property
    def can_sign_in(self) -> bool:
        return User.objects.get_queryset().able_to_sign_in().filter(pk=self.pk).exists()

    @property
    def maintains_everything(self) -> bool:
        return self.is_active and self.is_superuser

    @property
    def is_admin(self) -> bool:
        return self.maintains_everything and self.scope == Scope.ALL
