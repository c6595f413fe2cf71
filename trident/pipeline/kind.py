"""The run, as the worker knows it."""

from collections.abc import Callable

from trident.jobs.advance import JobKind
from trident.pipeline.models import Run
from trident.pipeline.moves import Result, move
from trident.pipeline.steps import build, check, dispute, gates, land, plan, publish, review
from trident.pipeline.table import Step
from trident.pipeline.takeover import pushed_work

STEPS: dict[Step, Callable[[Run], Result]] = {
    Step.PLAN: plan.plan,
    Step.QUESTION: gates.question,
    Step.PLAN_GATE: gates.plan_gate,
    Step.BUILD: build.build,
    Step.CHECK: check.check,
    Step.REVIEW: review.review,
    Step.DISPUTE: dispute.dispute,
    Step.ROUND_GATE: gates.round_gate,
    Step.FIX: build.build,
    Step.PUBLISH: publish.publish,
    Step.MERGE_GATE: gates.merge_gate,
    Step.LAND: land.land,
}


def _take_step(run: Run) -> None:
    move(run, (pushed_work(run) if run.look_again else None) or STEPS[Step(run.step)](run))


RUN = JobKind[Run](
    load=lambda pk: Run.objects.select_related("project", "version").get(pk=pk),
    take_step=_take_step,
)
