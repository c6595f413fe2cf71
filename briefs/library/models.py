from django.db import models

from briefs.models import Brief
from trident.jobs.models import OfProjects
from trident.pipeline.models import Debt
from trident.projects.models import Project


class Wording(models.Model):
    """A brief's words as a search compares them. SQLite itself knows the case of ASCII letters only."""

    brief = models.OneToOneField(Brief, models.CASCADE, primary_key=True, related_name="wording")
    # The version of the brief that they were taken from. Whatever changes a brief's text must raise its version.
    version = models.PositiveIntegerField()
    folded = models.TextField()


class Import(models.Model):
    """One upload of files, and what became of each."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    # The same for a form that is sent twice.
    key = models.CharField(max_length=64, unique=True)
    # A list of briefs.library.importing.Outcome.
    outcomes = models.JSONField()

    objects = OfProjects["Import"].as_manager()


class FollowUp(models.Model):
    """The brief that took up a deferred item."""

    key = models.CharField(max_length=64, unique=True)
    brief = models.OneToOneField(Brief, models.CASCADE, related_name="+")


class Repayment(models.Model):
    """The brief that took up a note on the debt list."""

    debt = models.OneToOneField(Debt, models.CASCADE, related_name="repayment")
    brief = models.ForeignKey(Brief, models.CASCADE, related_name="+")
