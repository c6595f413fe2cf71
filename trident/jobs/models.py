import secrets
from datetime import timedelta
from pathlib import Path
from typing import Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from trident.accounts.models import User
from trident.projects.models import Agent, Project, Role
from trident.sandbox.process import Process
from trident.vcs.slot import Slot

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

    RUN = "run"

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    kind = models.CharField(max_length=40)
    title = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    step = models.CharField(max_length=40)
    # Grows with every change. A writer that read an older epoch is refused.
    epoch = models.PositiveIntegerField(default=0)
    # Grows with every move to a step. Results and decisions of one turn outlast a stop, a hold or a crash.
    turn = models.PositiveIntegerField(default=0)
    round = models.PositiveIntegerField(default=1)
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

    def wants(self, attempt: "Attempt") -> bool:
        return self.state == self.State.ACTIVE and attempt.turn == self.turn

    def is_at_work_on(self, step: str) -> bool:
        return self.state == self.State.ACTIVE and self.step == step and not self.holds.exists()


class Checkout(models.Model):
    """A work tree on one host, lent to one job at a time."""

    class Lane(models.TextChoices):
        """A tree that Forge wrote in is never used to judge a change."""

        FORGE = "forge"
        INSPECT = "inspect"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    host = models.CharField(max_length=200)
    lane = models.CharField(max_length=20, choices=Lane)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="checkouts")
    # The mark of the bench that it was last made ready for.
    ready = models.CharField(max_length=64, blank=True)
    # It holds edits that no snapshot has, so it is neither reset nor lent again.
    unsaved = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "lane"], name="one_checkout_per_lane")]

    @property
    def slot(self) -> Slot:
        return Slot(settings.TRIDENT_HOME.checkout(self.pk), self.project.mirror)

    # Both look at the disk too, since a restored database knows checkouts that were not backed up.
    def is_ready_for(self, mark: str) -> bool:
        return self.ready == mark and self.slot.tree.exists()

    @property
    def keeps_edits(self) -> bool:
        return self.unsaved and self.slot.tree.exists()


class Attempt(models.Model):
    """One supervised process."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"  # It gave a result: a valid answer from an agent, or a command's own verdict.
        BROKEN = "broken"  # A breakdown, which says nothing about the work.
        STOPPED = "stopped"

    SETUP = "setup"
    CHECK = "check"

    job = models.ForeignKey(Job, models.CASCADE, related_name="attempts")
    # Names the result that is wanted. Every try at it has the same key.
    key = models.CharField(max_length=200)
    # "setup", "check", or an agent's role.
    role = models.CharField(max_length=40)
    # The agent's label or the check's name.
    name = models.CharField(max_length=200)
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+")
    agent_kind = models.CharField(max_length=20, blank=True)
    round = models.PositiveIntegerField()
    # Once the job has moved on from this turn, the attempt is no longer wanted.
    turn = models.PositiveIntegerField()
    commit = models.CharField(max_length=64)
    host = models.CharField(max_length=200)
    checkout = models.ForeignKey(Checkout, models.PROTECT, related_name="+")
    bench = models.CharField(max_length=64)
    # The room's pass at the gateway, good only while the attempt runs.
    ticket = models.CharField(max_length=64, default=secrets.token_hex, db_index=True)
    # It runs the target branch's own set-up, and so may reach public hosts.
    trusted = models.BooleanField(default=False)
    # The dotted name of the result's schema, and the fixes that the result may speak of.
    schema = models.CharField(max_length=200, blank=True)
    fix_ids = models.JSONField(default=list)
    # Where in the checkout it leaves things for people to look at.
    artifacts_folder = models.TextField(blank=True)

    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    # The prompt, or the command.
    input = models.TextField(blank=True)
    log = models.TextField(blank=True)
    result = models.JSONField(null=True)
    exit_code = models.IntegerField(null=True)
    # The kind of breakdown, and what a person is told about it.
    fault = models.CharField(max_length=40, blank=True)
    detail = models.TextField(blank=True)
    # A person has asked for a retry since, so this breakdown no longer counts.
    forgiven = models.BooleanField(default=False)
    snapshot = models.CharField(max_length=64, blank=True)
    refused_hosts = models.JSONField(default=list)

    model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)
    cost_usd = models.FloatField(null=True)

    created = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["state"])]
        constraints = [
            models.UniqueConstraint(fields=["job", "key"], condition=Q(state="running"), name="one_try_at_a_time")
        ]

    @property
    def process(self) -> Process:
        return Process(settings.TRIDENT_HOME.attempt(self.pk))

    @property
    def private_home(self) -> Path:
        return settings.TRIDENT_HOME.attempt(self.pk).with_suffix(".home")

    @property
    def writes(self) -> bool:
        """Whether what it leaves in its checkout is work to be saved."""
        return bool(self.agent_kind) and self.checkout.lane == Checkout.Lane.FORGE

    @property
    def passed(self) -> bool:
        return self.state == self.State.DONE and self.exit_code == 0

    @property
    def duration(self) -> timedelta:
        return (self.ended or timezone.now()) - (self.started or self.created)


class Artifact(models.Model):
    """A file that a check left. A job keeps only those of its latest checks."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="artifacts")
    name = models.TextField()
    size = models.PositiveIntegerField()
    # Found from the content; empty for anything but a bitmap.
    image_type = models.CharField(max_length=20, blank=True)
    content = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    @property
    def is_image(self) -> bool:
        return bool(self.image_type)


class Message(models.Model):
    """A person's words for the job's next attempts, said outside any decision."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="messages")
    text = models.TextField()
    written_by = models.CharField(max_length=150)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Pause(models.Model):
    """While this one row exists, no job takes a step."""

    by = models.CharField(max_length=150)


class Action(models.TextChoices):
    APPROVE = "approve"
    REQUEST_CHANGES = "request_changes"
    ANSWER = "answer"
    RETRY = "retry"
    PARK = "park"


class DecisionQuerySet(OfProjects["Decision"]):
    def in_queue(self) -> Self:
        return self.filter(state=Decision.State.OPEN).order_by("-unblocks", "created", "pk")


class Decision(models.Model):
    """Something only a person can settle. What it shows never changes; when the facts do, another replaces it."""

    class Kind(models.TextChoices):
        QUESTION = "question"
        PLAN = "plan"
        MERGE = "merge"
        STUCK = "stuck"

    class State(models.TextChoices):
        OPEN = "open"
        PARKED = "parked"
        SETTLED = "settled"
        WITHDRAWN = "withdrawn"

    PENDING = (State.OPEN, State.PARKED)
    OFFERS: dict[str, tuple[Action, ...]] = {
        Kind.QUESTION: (Action.ANSWER, Action.PARK),
        Kind.PLAN: (Action.APPROVE, Action.REQUEST_CHANGES, Action.PARK),
        Kind.MERGE: (Action.APPROVE, Action.REQUEST_CHANGES, Action.PARK),
        Kind.STUCK: (Action.RETRY, Action.PARK),
    }

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="decisions")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="decisions")
    kind = models.CharField(max_length=20, choices=Kind)
    turn = models.PositiveIntegerField(default=0)
    # What the decision is bound to: the questions, the plan, the commits, or the cause of being stuck.
    subject = models.JSONField()
    unblocks = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    action = models.CharField(max_length=20, choices=Action, blank=True)
    message = models.TextField(blank=True)
    # A name rather than an account, because the record outlives the account.
    decided_by = models.CharField(max_length=150, blank=True)
    # Settled by a gate that the admin in `decided_by` had set to `auto`.
    automatic = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    decided = models.DateTimeField(null=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["state", "-unblocks", "created"])]
        constraints = [
            models.UniqueConstraint(
                fields=["job"], condition=Q(state__in=["open", "parked"]), name="one_pending_decision"
            )
        ]

    @property
    def offers(self) -> tuple[Action, ...]:
        return self.OFFERS[self.kind]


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

    # These last until a person acts.
    FOR_PEOPLE = (Kind.DECISION, Kind.PARKED, Kind.TAKEN)
    # These end when another job makes way.
    IN_LINE = (Kind.CAPACITY, Kind.BEHIND)

    job = models.ForeignKey(Job, models.CASCADE, related_name="holds")
    kind = models.CharField(max_length=20, choices=Kind)
    reason = models.TextField()
    until = models.DateTimeField(null=True)
    # The job that is at the same step, and goes first.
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
