"""The rows of the queue and of the list of runs, in a fixed number of queries."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.utils import timezone

from trident.accounts.models import User
from trident.jobs.models import Attempt, Decision, Job
from trident.pipeline.models import Run
from trident.projects.models import Project, Role

MAX_DECISIONS = 200
TODAY = timedelta(days=1)
STOPPED_LATELY = timedelta(days=7)


def _scripted(job: str) -> Exists:
    return Exists(Attempt.objects.filter(job=OuterRef(job), agent__scripted=True))


def runs_seen_by(actor: User) -> QuerySet[Run]:
    """Each with `scripted`, its `pending` decisions, its holds, and the attempts that are `at_work`."""
    pending = Decision.objects.filter(state__in=Decision.PENDING).defer("subject")
    at_work = Attempt.objects.filter(state=Attempt.State.RUNNING).only("job", "name", "role")
    runs: QuerySet[Run] = Run.objects.visible_to(actor).select_related("project").annotate(scripted=_scripted("pk"))
    return runs.prefetch_related(
        "holds", Prefetch("decisions", pending, "pending"), Prefetch("attempts", at_work, "at_work")
    )


@dataclass
class Queue:
    actor: User

    MAX_RUNS = 50

    @cached_property
    def decisions(self) -> list[Decision]:
        """Each with `scripted`, and with `mine` if the actor may settle it."""
        maintained = Project.objects.visible_to(self.actor, Role.MAINTAINER).filter(pk=OuterRef("project"))
        rows = (
            self._open().select_related("job", "project").annotate(mine=Exists(maintained), scripted=_scripted("job"))
        )
        return list(rows.order_by("-mine", *rows.query.order_by)[:MAX_DECISIONS])

    @cached_property
    def unlisted(self) -> int:
        return self._open().count() - MAX_DECISIONS if len(self.decisions) == MAX_DECISIONS else 0

    @cached_property
    def running(self) -> list[Run]:
        active = runs_seen_by(self.actor).filter(state=Job.State.ACTIVE)
        return list(active.exclude(decisions__state__in=Decision.PENDING).order_by("pk")[: self.MAX_RUNS])

    @cached_property
    def parked(self) -> list[Run]:
        return list(
            runs_seen_by(self.actor).filter(decisions__state=Decision.State.PARKED).order_by("pk")[: self.MAX_RUNS]
        )

    @cached_property
    def stopped(self) -> list[Run]:
        return self._ended(Job.State.STOPPED, STOPPED_LATELY)

    @cached_property
    def merged(self) -> list[Run]:
        return self._ended(Job.State.FINISHED, TODAY)

    @property
    def has_projects(self) -> bool:
        return Project.objects.visible_to(self.actor).exists()

    def first(self) -> Decision | None:
        return self._open(Role.MAINTAINER).first() or self._open().first()

    def after(self, decision: Decision) -> Decision | None:
        """The next one that the actor may settle, going round to the top."""
        mine = self._open(Role.MAINTAINER).exclude(pk=decision.pk)
        return mine.filter(created__gte=decision.created).first() or mine.first()

    def _open(self, role: Role = Role.VIEWER) -> QuerySet[Decision]:
        return Decision.objects.visible_to(self.actor, role).in_queue()

    def _ended(self, state: Job.State, within: timedelta) -> list[Run]:
        ended = runs_seen_by(self.actor).filter(state=state, changed__gte=timezone.now() - within)
        return list(ended.order_by("-changed")[: self.MAX_RUNS])
