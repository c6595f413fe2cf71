"""The live part of a batch's page."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from briefs.batches.actions import batch_for
from briefs.batches.standing import Standing
from reviewqueue.batches.graph import laid_out
from reviewqueue.listing import described, runs_seen_by
from reviewqueue.live.screens import Drawing, fragments_of
from trident.accounts.models import User
from trident.budgets.purses import of_budget
from trident.jobs.models import Job
from trident.pipeline.models import Run
from trident.projects.models import Role


@dataclass(frozen=True)
class BatchScreen:
    batch: int

    @property
    def address(self) -> str:
        return f"/live/batches/{self.batch}"

    def shows_any(self, jobs: Set[int]) -> bool:
        its_own = Q(pk=self.batch) | Q(run__batch=self.batch) | Q(kind=Job.OBSTACLE)
        return Job.objects.filter(its_own, pk__in=jobs).exists()

    def draw(self, actor: User) -> Drawing:
        batch = batch_for(actor, self.batch)
        runs = {run.pk: run for run in described(runs_seen_by(actor).filter(batch=batch).prefetch_related("after"))}
        after = {pk: {each.pk for each in run.after.all()} for pk, run in runs.items()}
        graph = laid_out({pk: earlier & runs.keys() for pk, earlier in after.items()})
        context: dict[str, Any] = {
            "screen": self,
            "batch": batch,
            "standing": Standing(batch, list(runs.values())),
            "may_decide": batch.project.permits(actor, Role.MAINTAINER),
            "any_stopped": any(run.state == Job.State.STOPPED for run in runs.values()),
            "purse": batch.budget and of_budget(batch.budget),
            "attempts": list(batch.attempts.defer("input", "log", "result")),
            "graph": graph,
            "rails": [{"path": path, "done": bool(runs[earlier].merge_commit)} for earlier, _, path in graph.rails],
            "nodes": [
                {"run": runs[pk], "x": x, "y": y, "after": sorted(after[pk]), "tone": _tone(runs[pk])}
                for pk, (x, y) in graph.dots.items()
            ],
        }
        return Drawing(context, fragments_of("batches", ["status", "standing", "graph", "preflight"], context))


def _tone(run: Run) -> str:
    if run.state != Job.State.ACTIVE:
        return "green" if run.state == Job.State.FINISHED else "grey"
    return "red" if run.status == "stuck" else "amber" if run.waiting_on else "blue"
