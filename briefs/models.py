from django.conf import settings
from django.db import models
from django.utils import timezone

from trident.jobs.models import Job, OfProjects
from trident.pipeline.models import Attachment, Run
from trident.projects.models import Project


class Brief(models.Model):
    """What a person writes, valid or not. Its text is the whole of it: the form is a view of that text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="briefs")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(blank=True)
    # Read from the text whenever that is saved.
    title = models.TextField(blank=True)
    # Grows with every change to the text. A save names the version that it started from.
    version = models.PositiveIntegerField(default=0)
    # The browser tab that saved last, and its count of saves. A tab's saves can arrive in any order.
    tab = models.CharField(max_length=64, blank=True)
    sequence = models.PositiveIntegerField(default=0)
    # The tab in which the brief began, so that a first save that is sent twice makes one brief.
    began_in = models.CharField(max_length=64, null=True, blank=True, unique=True)
    # Citations that are not in the repository, and that the writer has marked as meant.
    intended = models.JSONField(default=list)
    attachments = models.ManyToManyField(Attachment, related_name="+")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="brief")
    archived = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    changed = models.DateTimeField(default=timezone.now, db_index=True)

    objects = OfProjects["Brief"].as_manager()

    @property
    def is_closed(self) -> bool:
        return self.archived or (self.run is not None and self.run.state == Job.State.FINISHED)


class Revision(models.Model):
    """A text that a brief has had, or that lost a race to become its text."""

    class Kind(models.TextChoices):
        EDIT = "edit"
        RESTORE = "restore"
        SUBMIT = "submit"
        CONFLICT = "conflict"

    brief = models.ForeignKey(Brief, models.CASCADE, related_name="revisions")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.EDIT)
    text = models.TextField(blank=True)
    written_by = models.CharField(max_length=150)
    # The tab whose autosaves were merged into this revision, and how many characters they have deleted from it.
    tab = models.CharField(max_length=64, blank=True)
    deleted = models.PositiveIntegerField(default=0)
    # It lost a race, and no one has yet chosen between it and the brief's text.
    contested = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Template(models.Model):
    """A text that a project's new briefs can start from."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="brief_templates")
    name = models.CharField(max_length=80)
    text = models.TextField()

    objects = OfProjects["Template"].as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_template_per_name")]


class Drafting(Job):
    """The job that drafts a brief. It never writes to the brief: the person takes the parts that they want."""

    brief = models.ForeignKey(Brief, models.CASCADE, related_name="draftings")
    request = models.TextField()
    # The brief's text when the draft was asked for.
    written = models.TextField(blank=True)
    # A finished job has a DraftResult, or else the reason why it has none.
    result = models.JSONField(null=True)
    failure = models.TextField(blank=True)
    dismissed = models.BooleanField(default=False)

    objects = OfProjects["Drafting"].as_manager()  # type: ignore[misc]
