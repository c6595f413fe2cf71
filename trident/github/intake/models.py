from datetime import timedelta
from typing import Any, ClassVar, Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from trident.github.models import Repository
from trident.jobs.models import Job

BUDGET_PERIOD = timedelta(days=1)
valid_label = RegexValidator(r"\A[^,\x00-\x1f]*\w[^,\x00-\x1f]*\Z", "A label is a word or a few, with no comma.")


def label_field(default: str) -> "models.CharField[str, str]":
    return models.CharField(max_length=50, default=default, validators=[valid_label])


class Intake(models.Model):
    """Which of a repository's items a kind of job takes up. With no row, it takes none."""

    class Mode(models.TextChoices):
        OFF = "off", "Off"
        REQUEST = "request", "On request"
        ALL = "all", "All"

    JOB_KIND: ClassVar[str]
    # For each field that names a label, its colour and description on GitHub.
    LABELS: ClassVar[dict[str, tuple[str, str]]]

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.OFF)
    outsiders_per_day = models.PositiveIntegerField(default=20, validators=[MaxValueValidator(10_000)])
    # When `mode` was last changed. What happened on GitHub before then asks for nothing.
    since = models.DateTimeField(default=timezone.now)
    # The names that the repository is known to have.
    labels_made = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True

    @classmethod
    def of(cls, repository: Repository) -> Self:
        intake = cls._default_manager.filter(repository=repository).first() or cls()
        intake.repository = repository
        return intake

    @classmethod
    def next_in_line(cls, repository: Repository, waiting: "models.QuerySet[Any]") -> list[int]:
        """The numbers of as many waiting items as the budget now has room for, oldest first."""
        numbers = list(waiting.order_by("changed").values_list("number", flat=True))
        if not numbers or not (intake := cls.of(repository)).is_on:
            return []
        return numbers[: max(0, intake.outsiders_per_day - intake.spent)]

    @classmethod
    def setting_names(cls) -> list[str]:
        return ["mode", "outsiders_per_day", *cls.LABELS]

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.setting_names()}

    @property
    def is_on(self) -> bool:
        return self.mode != self.Mode.OFF

    @property
    def spent(self) -> int:
        """How many jobs have read an outsider's text in the last day."""
        jobs = Job.objects.filter(project=self.repository.project_id, kind=self.JOB_KIND, outsider=True)
        return jobs.filter(created__gt=timezone.now() - BUDGET_PERIOD).count()

    @property
    def has_budget(self) -> bool:
        return self.spent < self.outsiders_per_day

    def clean(self) -> None:
        """GitHub ignores the case of a label. Were two the same, a label that Trident applies could approve."""
        names = [str(getattr(self, field)).casefold() for field in self.LABELS]
        if shared := [field for field, name in zip(self.LABELS, names, strict=True) if names.count(name) > 1]:
            raise ValidationError(dict.fromkeys(shared, "Each label needs a name of its own."))


class Taken(models.Model):
    """An issue or a pull request that an intake has taken up."""

    number = models.PositiveIntegerField()
    title = models.TextField(blank=True)
    # It needs another job.
    due = models.BooleanField(default=True)
    # The maintainer who asked for that job. No budget or limit holds it up.
    asked_by = models.CharField(max_length=150, blank=True)
    # The ids of the commands that have been dealt with.
    heard = models.JSONField(default=list)
    changed = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def set(self, **fields: object) -> None:
        """Only these fields, because a page may be writing another."""
        type(self)._default_manager.filter(pk=self.pk).update(**fields)
        for name, value in fields.items():
            setattr(self, name, value)
