"""A job, what it waits for, and its history."""

from typing import TYPE_CHECKING, Self, TypeVar

from django.conf import settings
from django.db import models
from django.utils import timezone

from trident.accounts.models import User
from trident.jobs.models.budget import Budget
from trident.projects.models import Project, Role
from trident.sandbox.services import Service

if TYPE_CHECKING:
    from trident.jobs.models.attempts import Attempt

M = TypeVar("M", bound=models.Model)


class OfProjects(models.QuerySet[M]):
    def visible_to(self, actor: User, role: Role = Role.VIEWER) -> Self:
        return self if actor.is_admin else self.filter(project__in=Project.objects.visible_to(actor, role))


class Job(models.Model):
    """Changed only through `trident.jobs.state.change`."""

    class State(models.TextChoices):
        ACTIVE = "active"
        STOPPED = "stopped"
        FINISHED = "finished"

    RUN, BATCH, OBSTACLE = "run", "batch", "obstacle"

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    kind = models.CharField(max_length=40)
    title = models.TextField()
    # The first line of its commits, where that is not the title.
    commit_subject = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    # Its text came from someone who cannot write to the project.
    outsider = models.BooleanField(default=False)
    # Its work holds commits that a person pushed.
    has_pushed_work = models.BooleanField(default=False)
    # It runs commands that an agent wrote and no person has read, so they get no secret and no private host.
    improvises = models.BooleanField(default=False)
    # Its batch's budget, and the run that it was split from, whose budget it shares.
    budget = models.ForeignKey(Budget, models.PROTECT, null=True, related_name="+")
    part_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    step = models.CharField(max_length=40)
    # The key of the host that takes its steps, if it has one. See `trident.hosts.placement`.
    host = models.CharField(max_length=64, blank=True, db_index=True)
    # Grows with every change. A writer that read an older epoch is refused.
    epoch = models.PositiveIntegerField(default=0)
    # Grows with every move to a step. Results and decisions of one turn outlast a stop, a hold or a crash.
    turn = models.PositiveIntegerField(default=0)
    round = models.PositiveIntegerField(default=1)
    # How many runs stand in the longest chain that begins with it. See `trident.jobs.line`.
    chain = models.PositiveIntegerField(default=1)
    # The newest saved work, also when an attempt was cut short.
    head = models.CharField(max_length=64, blank=True)
    # Failures in a row of Trident's own work, such as reaching the remote.
    faults = models.PositiveSmallIntegerField(default=0)
    # An effect that cannot be taken back is under way, so it is too late to stop.
    committing = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    changed = models.DateTimeField(default=timezone.now)

    objects = OfProjects["Job"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "changed"])]

    @property
    def unblocks(self) -> int:
        """How much work waits on a decision of this job."""
        return 1

    @property
    def is_patient(self) -> bool:
        """No person is waiting for it, so it outlasts an outage."""
        return self.kind in (self.RUN, self.BATCH)

    @property
    def is_unvetted(self) -> bool:
        """It reads an outsider's text that no person has approved, so it gets no sign-in, secret or host."""
        return self.outsider and not self.decisions.filter(kind="plan", action="approve", automatic=False).exists()

    @property
    def services(self) -> dict[str, Service]:
        """What its checks, and an agent that writes, find running in their rooms."""
        return self.project.settings.services or {}

    @property
    def variables(self) -> dict[str, str]:
        """Laid over the project's own, in its rooms."""
        return {}

    def wants(self, attempt: "Attempt") -> bool:
        return self.state == self.State.ACTIVE and attempt.turn == self.turn

    def is_at_work_on(self, step: str) -> bool:
        return self.state == self.State.ACTIVE and self.step == step and not self.holds.exists()

    def trusted(self, start: str) -> str:
        """The commit of the target branch that may name addresses to fetch from, for a bench that begins at `start`."""
        return start


class Obstacle(Job):
    """The job that holds the one decision for a cause which many jobs have met. See `trident.jobs.obstacles`."""

    key = models.CharField(max_length=200)
    # How often the same cause has been cleared before.
    number = models.PositiveIntegerField()
    subject = models.JSONField()

    objects = OfProjects["Obstacle"].as_manager()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "number"], name="one_obstacle_at_a_time")]


class Hold(models.Model):
    """Why a job is not at work. Releasing its last hold resumes its step."""

    class Kind(models.TextChoices):
        DECISION = "decision"
        PARKED = "parked"
        TAKEN = "taken"
        UNDO = "undo"
        PAUSED = "paused"
        BACKOFF = "backoff"
        CAPACITY = "capacity"
        BEHIND = "behind"
        DEPENDENCY = "dependency"
        QUOTA = "quota"
        RESERVED = "reserved"
        REMOTE = "remote"
        OBSTACLE = "obstacle"
        BATCH = "batch"

    # These last until a person acts, or the job that they are behind lets go.
    FOR_PEOPLE = (Kind.DECISION, Kind.PARKED, Kind.TAKEN, Kind.OBSTACLE, Kind.BATCH)
    # These end when another job makes way.
    IN_LINE = (Kind.CAPACITY, Kind.RESERVED, Kind.BEHIND)

    job = models.ForeignKey(Job, models.CASCADE, related_name="holds")
    kind = models.CharField(max_length=20, choices=Kind)
    reason = models.TextField()
    until = models.DateTimeField(null=True)
    # The job that is at the same step and goes first, or the obstacle.
    behind = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "kind"], name="one_hold_of_a_kind")]

    @property
    def blocks(self) -> bool:
        return self.kind in self.FOR_PEOPLE or (self.until is not None and self.until > timezone.now())


class Event(models.Model):
    """One change to a job, written with it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=40)
    data = models.JSONField(default=dict)
    actor = models.CharField(max_length=150, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Pause(models.Model):
    """While this one row exists, no job takes a step."""

    by = models.CharField(max_length=150)
    # After a restore, nothing is sent out either, and only an admin signs in: the one named, if one is.
    after_restore = models.BooleanField(default=False)
    open_to = models.CharField(max_length=150, blank=True)
