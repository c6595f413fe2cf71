"""What the project's own commands showed."""

from django.db import models

from trident.jobs.models import Attempt
from trident.pipeline.models.run import ContractVersion, Evidence, Run
from trident.proofs.verdict import Seen


class CheckResult(Evidence):
    name = models.CharField(max_length=200)
    command = models.TextField()
    # A digest of the tree, the set-up and all the checks. A pass holds for every commit with the same one.
    inputs = models.CharField(max_length=64)
    passed = models.BooleanField()
    # `attempt` failed, and this one passed.
    second_try = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    # The check failed on the target branch too, in this attempt.
    on_target = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")


class ProofResult(models.Model):
    """What the test named for one fix showed, on the change from `start` to `commit`."""

    class Status(models.TextChoices):
        PROVEN = "proven"
        NOT_PROVEN = "not_proven"
        NONE = "none"

    run = models.ForeignKey(Run, models.CASCADE, related_name="proofs")
    version = models.ForeignKey(ContractVersion, models.CASCADE, related_name="+")
    start = models.CharField(max_length=64)
    commit = models.CharField(max_length=64)
    fix = models.CharField(max_length=20)
    test = models.TextField(blank=True)
    status = models.CharField(max_length=20, choices=Status)
    reason = models.TextField(blank=True)
    before = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    after = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    seen_before = models.CharField(max_length=20, blank=True)
    seen_after = models.CharField(max_length=20, blank=True)
    # This result cost Forge the one round that an unproven fix gets.
    sent_back = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    @property
    def is_weak(self) -> bool:
        return self.status == self.Status.PROVEN and self.seen_before == Seen.MISSING
