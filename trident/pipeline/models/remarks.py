"""What was said on a run's pull request."""

from django.db import models

from trident.pipeline.models.run import Run
from trident.remotes.pulls import Feedback


class Remark(models.Model):
    """Feedback that has gone to Forge. The row is written with the move that delivers it."""

    PERSON, BOT, CI = "person", "bot", "ci"

    run = models.ForeignKey(Run, models.CASCADE, related_name="remarks")
    key = models.CharField(max_length=200)
    author = models.CharField(max_length=200)
    source = models.CharField(max_length=20)
    text = models.TextField()
    url = models.TextField(blank=True)
    place = models.TextField(blank=True)
    thread = models.CharField(max_length=200, blank=True)
    # The round that deals with it.
    round = models.PositiveIntegerField()
    # Blank until it has been posted.
    answer = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_remark_per_key")]

    @property
    def label(self) -> str:
        """How Forge names it in a reply."""
        return f"P{self.pk}"

    @property
    def feedback(self) -> Feedback:
        return Feedback(self.key, self.author, self.source, self.text, self.url, self.place, self.thread)
