from django.core.validators import RegexValidator
from django.db import models

from trident.agents.kinds import Profile

valid_name = RegexValidator(
    r"\A\w[\w.-]*\Z",
    "A name has only letters, digits, dots, hyphens and underscores, and starts with a letter or digit.",
)


class Agent(models.Model):
    class Kind(models.TextChoices):
        CLAUDE = "claude", "Claude Code"
        CODEX = "codex", "Codex"
        COMMAND = "command", "Command"

    name = models.CharField(max_length=80, unique=True, validators=[valid_name])
    kind = models.CharField(max_length=20, choices=Kind)
    vendor = models.CharField(max_length=80)
    command = models.JSONField(default=list, blank=True)
    model = models.CharField(max_length=200, blank=True)
    base_url = models.CharField(max_length=500, blank=True)
    sealed_key = models.TextField(blank=True)
    # A stand-in for a model, which must be labelled as one wherever its work is shown.
    scripted = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    @property
    def label(self) -> str:
        return f"{self.name} (scripted)" if self.scripted else self.name

    @property
    def is_ready(self) -> bool:
        return self.kind == self.Kind.COMMAND or bool(self.sealed_key)

    @property
    def profile(self) -> Profile:
        return Profile(command=tuple(self.command), model=self.model, base_url=self.base_url)
