"""The run, as the worker knows it."""

from collections.abc import Callable

from trident.jobs.advance import JobKind
from trident.pipeline.models import Run
from trident.pipeline.moves import Result, move
from trident.pipeline.steps import build, check, gates, land, plan, publish, review
from trident.pipeline.table import Step

STEPS: dict[Step, Callable[[Run], Result]] = {
    Step.PLAN: plan.plan,
    Step.QUESTION: gates.question,
    Step.PLAN_GATE: gates.plan_gate,
    Step.BUILD: build.build,
    Step.CHECK: check.check,
    Step.REVIEW: review.review,
    Step.ROUND_GATE: gates.round_gate,
    Step.FIX: build.build,
    Step.PUBLISH: publish.publish,
    Step.MERGE_GATE: gates.merge_gate,
    Step.LAND: land.land,
}

RUN = JobKind[Run](
    load=lambda pk: Run.objects.select_related("project", "version").get(pk=pk),
    take_step=lambda run: move(run, STEPS[Step(run.step)](run)),
)
