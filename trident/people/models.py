from typing import Self

from django.db import models
from django.utils import timezone

from trident.accounts.models.tokens import has_not_outlived_its_token
from trident.projects.models import Project, Role


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> Self:
        return self.filter(has_not_outlived_its_token(), expires__gt=timezone.now())


class Invitation(models.Model):
    """A link that makes one account. Using or revoking it deletes it, and the audit log keeps its story."""

    digest = models.CharField(max_length=64, unique=True)
    # Whom it is for, in the admin's words.
    note = models.CharField(max_length=150)
    admin = models.BooleanField(default=False)
    given_by = models.CharField(max_length=150)
    made_with = models.ForeignKey("accounts.Token", models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def roles(self) -> dict[str, str]:
        return {grant.project.name: Role(grant.role).name.lower() for grant in self.grants.all()}


class Grant(models.Model):
    invitation = models.ForeignKey(Invitation, models.CASCADE, related_name="grants")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        ordering = ["pk"]
