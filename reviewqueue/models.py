from django.conf import settings
from django.db import models

from trident.jobs.models import Decision


class Snooze(models.Model):
    """One person has put a decision aside. For everyone else it stays where it was."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="snoozes")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="snoozes")
    until = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "decision"], name="one_snooze_per_person")]
