"""Links that work once. Only the digest of a link's secret is stored."""

from django.conf import settings
from django.db import models


class FirstRunLink(models.Model):
    """It creates the first admin."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)


class ResetLink(models.Model):
    """It lets a person choose a new password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    drops_factors = models.BooleanField(default=False)
    given_by = models.CharField(max_length=150)
    made_with = models.ForeignKey("accounts.Token", models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()
