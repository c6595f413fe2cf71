"""The live part of a run's page."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from reviewqueue.evidence import evidence_of
from reviewqueue.listing import runs_seen_by
from reviewqueue.live.screens import Drawing, fragments_of
from reviewqueue.runs.timeline import Entry, timeline_of
from trident.accounts.models import User
from trident.jobs.models import Attempt
from trident.pipeline.receipt import cost_of
from trident.projects.models import Role


@dataclass(frozen=True)
class RunScreen:
    run: int
    tab: str = "steps"
    # On the steps tab, the chosen attempt; 0 follows the newest.
    attempt: int = 0
    # On the diff tab, the commit that is shown.
    commit: str = ""

    PANES = {"steps": ["attempt", "log", "input"], "diff": ["newer"], "contract": [], "receipt": ["receipt"]}

    @property
    def address(self) -> str:
        return f"/live/runs/{self.run}/{self.tab}/{self.attempt}/{self.commit}"

    def shows_any(self, jobs: Set[int]) -> bool:
        return self.run in jobs

    def draw(self, actor: User) -> Drawing:
        run = get_object_or_404(runs_seen_by(actor), id=self.run)
        context: dict[str, Any] = {
            "screen": self,
            "run": run,
            "may_decide": run.project.permits(actor, Role.MAINTAINER),
            "rounds": timeline_of(run),
            "cost": cost_of(run),
        }
        attempt = None
        if self.tab == "steps":
            attempt = (run.attempts.filter(pk=self.attempt) if self.attempt else run.attempts).last()
            if self.attempt and not attempt:
                raise Http404(f"Run {run.pk} has no attempt {self.attempt}.")
            context |= {"attempt": attempt, "entry": attempt and Entry(attempt)}
        elif self.tab == "receipt":
            context["evidence"] = evidence_of(run)
        fragments = fragments_of("runs", ["status", "head", "timeline", *self.PANES[self.tab]], context)
        return Drawing(context, fragments, ticks=attempt is not None and attempt.state == Attempt.State.RUNNING)
