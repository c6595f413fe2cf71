from django.db import models

from trident.projects.models import Project


class Budget(models.Model):
    """A batch's limits, or what a person has raised one run's or one day's to. See `trident.budgets.purses`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    title = models.TextField(blank=True)
    # Names the run or the day. A batch's jobs point here instead.
    key = models.CharField(max_length=100, blank=True)
    # As `trident.projects.limits.Limits.amounts`.
    limits = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], condition=~models.Q(key=""), name="one_budget_per_key")]
