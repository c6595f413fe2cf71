from django.conf import settings
from django.db import models

from trident.jobs.models import Decision
from trident.pipeline.models import Run


class Personal(models.Model):
    """What one person keeps about one run. Nobody else sees it."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class Comment(Personal):
    """Words about one line of one commit. Its place in any other commit is worked out when it is read."""

    commit = models.CharField(max_length=64)
    # As bytes, because a file's name need not be text.
    path = models.BinaryField()
    line = models.PositiveIntegerField()
    # The line is one that the change removes.
    removed = models.BooleanField()
    quote = models.TextField()
    text = models.TextField()
    # The decision that it was sent with, and when that was settled. After an undo the two times differ.
    sent_with = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="+")
    sent = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]


class Look(Personal):
    """The change as a person last saw it, and the different one that they saw before that."""

    start = models.CharField(max_length=64)
    head = models.CharField(max_length=64)
    earlier_start = models.CharField(max_length=64, blank=True)
    earlier_head = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "person"], name="one_look_per_person")]


class Viewed(Personal):
    # `File.mark`, which changes whenever the file does.
    mark = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "person", "mark"], name="viewed_once")]
