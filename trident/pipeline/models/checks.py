"""What the project's own commands showed."""

from django.db import models

from trident.pipeline.models.run import Evidence


class CheckResult(Evidence):
    name = models.CharField(max_length=200)
    command = models.TextField()
    # A digest of the tree, the set-up and all the checks. A pass holds for every commit with the same one.
    inputs = models.CharField(max_length=64)
    passed = models.BooleanField()
