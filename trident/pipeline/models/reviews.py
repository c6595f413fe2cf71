"""What Argus found."""

from enum import StrEnum, auto
from typing import Any, TypedDict

from django.db import models
from django.utils import timezone

from trident.jobs.models import OfProjects
from trident.pipeline.models.run import ContractVersion, Evidence, Run
from trident.pipeline.panel.places import NOTE, place_of
from trident.projects.models import Project


class Review(Evidence):
    reviewer = models.CharField(max_length=200)
    vendor = models.CharField(max_length=80)
    summary = models.TextField(blank=True)
    # One {"id", "met", "evidence"} for each fix.
    rulings = models.JSONField()
    # A {"met", "evidence"} each, or None where the reviewer did not rule.
    scope = models.JSONField(null=True)
    tests = models.JSONField(null=True)
    passed = models.BooleanField()
    specialist = models.BooleanField(default=False)
    # The ids of the threads that hold all its objections.
    blockers = models.JSONField(default=list)


class Finding(models.Model):
    """As one reviewer put it, with as much of its place as the commit has."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=20)
    file = models.TextField(blank=True)
    line = models.BigIntegerField(null=True)
    text = models.TextField()
    blocks = models.BooleanField()

    class Meta:
        ordering = ["pk"]


class Stance(StrEnum):
    # A reviewer's.
    RAISED = auto()
    NOTED = auto()
    CLEARED = auto()
    PASSED = auto()  # It approved the change, and said nothing of this finding.
    # Forge's.
    FIXED = auto()
    DISPUTED = auto()
    # A person's.
    BACKED = auto()
    OVERRULED = auto()


class Said(TypedDict):
    turn: int
    round: int
    by: str
    vendor: str
    stance: str
    kind: str
    text: str


class Thread(models.Model):
    """One finding, whoever made it and however often, with all that was said about it."""

    class State(models.TextChoices):
        OPEN = "open"
        SETTLED = "settled"
        OVERRULED = "overruled"

    run = models.ForeignKey(Run, models.CASCADE, related_name="threads")
    version = models.ForeignKey(ContractVersion, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    # For a ruling that was not met: the fix's id, "scope" or "tests".
    about = models.CharField(max_length=20, blank=True)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    # These are from the last review that reported it.
    commit = models.CharField(max_length=64)
    kind = models.CharField(max_length=20)
    file = models.TextField(blank=True)
    line = models.BigIntegerField(null=True)
    miscited = models.TextField(blank=True)
    text = models.TextField()
    # A list of Said, oldest first.
    history = models.JSONField(default=list)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_thread_per_number")]

    def __str__(self) -> str:
        place = f" at {place_of(self.file, self.line)}" if self.file else ""
        return f"{f'{self.about} is not met' if self.about else self.kind}{place}: {self.text}"

    @property
    def label(self) -> str:
        return f"R{self.number}"

    @property
    def blocks(self) -> bool:
        return self.kind != NOTE

    @property
    def stands(self) -> bool:
        """It keeps the change from merging."""
        return self.blocks and self.state == self.State.OPEN

    def said(self, *stances: Stance) -> list[Said]:
        return [said for said in self.history if said["stance"] in stances]

    def hear(self, run: Run, by: str, stance: Stance, text: str, *, vendor: str = "", kind: str = "") -> None:
        said = Said(turn=run.turn, round=run.round, by=by, vendor=vendor, stance=stance, kind=kind, text=text)
        self.history.append(said)

    @property
    def is_split(self) -> bool:
        """When it was last raised, another reviewer took the other side."""
        turns = [said["turn"] for said in self.said(Stance.RAISED)]
        return any([each["turn"]] == turns[-1:] for each in self.said(Stance.NOTED, Stance.CLEARED, Stance.PASSED))

    @property
    def is_contested(self) -> bool:
        """The last review raised it in the face of Forge's dispute, or of a person's overruling."""
        turns = sorted({0, *(said["turn"] for said in self.said(Stance.RAISED))})
        since = self.said(Stance.FIXED, Stance.DISPUTED, Stance.BACKED, Stance.OVERRULED)
        if not (self.stands and since):
            return False
        last = since[-1]
        return last["stance"] == Stance.OVERRULED or (last["stance"] == Stance.DISPUTED and last["turn"] > turns[-2])

    @property
    def record(self) -> dict[str, Any]:
        fields = ("about", "state", "commit", "kind", "file", "line", "miscited", "text", "blocks", "history")
        vendors = sorted({said["vendor"] for said in self.said(Stance.RAISED, Stance.NOTED)})
        own = {name: getattr(self, name) for name in fields} | {"state": str(self.state)}
        return {"id": self.label, **own, "vendors": vendors, "split": self.is_split}


class Debt(models.Model):
    """A reviewer's note on code that has merged."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="debts")
    file = models.TextField(blank=True)
    # Where it stood in the last run that noted it.
    line = models.BigIntegerField(null=True)
    text = models.TextField()
    # The ids of the runs that noted it.
    runs = models.JSONField(default=list)
    noted = models.DateTimeField(default=timezone.now)
    dismissed_by = models.CharField(max_length=150, blank=True)

    objects = OfProjects["Debt"].as_manager()

    class Meta:
        ordering = ["file", "line", "pk"]

    @property
    def place(self) -> str:
        return place_of(self.file, self.line)
