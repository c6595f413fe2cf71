"""What Argus found."""

from django.db import models

from trident.pipeline.models.run import Evidence


class Review(Evidence):
    reviewer = models.CharField(max_length=200)
    vendor = models.CharField(max_length=80)
    summary = models.TextField(blank=True)
    # One {"id", "met", "evidence"} for each fix.
    rulings = models.JSONField()
    passed = models.BooleanField()

    @property
    def objections(self) -> list[str]:
        unmet = [f"{ruling['id']} is not met: {ruling['evidence']}" for ruling in self.rulings if not ruling["met"]]
        return unmet + [str(finding) for finding in self.findings.all() if finding.blocks]


class Finding(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=20)
    file = models.TextField(blank=True)
    line = models.BigIntegerField(null=True)
    text = models.TextField()
    blocks = models.BooleanField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        place = f" at {self.file}{f':{self.line}' if self.line else ''}" if self.file else ""
        return f"{self.kind}{place}: {self.text}"
