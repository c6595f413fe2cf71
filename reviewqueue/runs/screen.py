"""The live part of a run's page."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from reviewqueue.evidence import evidence_of
from reviewqueue.listing import described_run
from reviewqueue.live.screens import Drawing, fragments_of
from reviewqueue.runs.activity import activity_of
from reviewqueue.runs.spending import Spending
from reviewqueue.runs.timeline import Entry, steps_ahead, timeline_of
from reviewqueue.together import discussion
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.jobs.models import Attempt, Hold
from trident.pipeline.checking.artifacts import artifacts_of
from trident.pipeline.models import Run
from trident.pipeline.receipts.receipt import cost_of
from trident.projects.models import Role


@dataclass(frozen=True)
class RunScreen:
    run: int
    tab: str = "steps"
    # On the steps tab, the chosen attempt; 0 follows the newest.
    attempt: int = 0
    # On the diff tab, the commit that is shown.
    commit: str = ""

    PANES = {
        "steps": ["attempt", "input", "console", "log"],
        "diff": ["newer", "send", "console", "log"],
        "contract": [],
        "receipt": ["receipt"],
        "try": ["hold", "artifacts"],
        "comments": ["comments"],
    }

    @property
    def address(self) -> str:
        return f"/live/runs/{self.run}/{self.tab}/{self.attempt}/{self.commit}"

    def shows_any(self, jobs: Set[int]) -> bool:
        return self.run in jobs

    def draw(self, actor: User) -> Drawing:
        run = described_run(actor, self.run)
        rounds, attempt = timeline_of(run), self._attempt_of(run)
        context: dict[str, Any] = {
            "screen": self,
            "run": run,
            "focused": True,
            "may_decide": run.project.permits(actor, Role.MAINTAINER),
            "may_revert": bool(run.merge_commit) and run.project.permits(actor, Role.AUTHOR),
            "is_taken": any(hold.kind == Hold.Kind.TAKEN for hold in run.holds.all()),
            "rounds": rounds,
            "ahead": steps_ahead(run),
            "spending": Spending([each for its in rounds for each in its.attempts]),
            "cost": cost_of(run),
        }
        if attempt:
            context |= {"attempt": attempt, "entry": Entry(attempt), "activity": activity_of(attempt)}
        if self.tab == "receipt":
            context["evidence"] = evidence_of(run)
        elif self.tab == "try":
            context["artifacts"] = artifacts_of(run)
        elif self.tab == "comments":
            context |= discussion.newest(run.pk)
        fragments = fragments_of("runs", ["status", "head", "timeline", *self.PANES[self.tab]], context)
        return Drawing(context, fragments, ticks=attempt is not None and attempt.state == Attempt.State.RUNNING)

    def _attempt_of(self, run: Run) -> Attempt | None:
        """Whose log is shown. Under a diff, that is only an attempt at work."""
        if self.tab == "diff":
            return _newest.first(run.pk, True)
        if self.tab != "steps":
            return None
        if self.attempt:
            return get_object_or_404(run.attempts, pk=self.attempt)
        return _newest.first(run.pk, True) or _newest.first(run.pk, False)


@prepared
def _newest(run: int, at_work: bool) -> QuerySet[Attempt]:
    return Attempt.objects.filter(Q(state=Attempt.State.RUNNING) if at_work else Q(), job=run).order_by("-pk")[:1]
