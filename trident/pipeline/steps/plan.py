"""One read-only call, which vets the contract against the code and returns a plan or questions."""

from trident.agents.schemas import PlanResult
from trident.jobs.models import Checkout
from trident.jobs.orders import Bench, digest
from trident.jobs.work import obtain
from trident.pipeline import briefing
from trident.pipeline.branches import catch_up
from trident.pipeline.models import Plan, Run
from trident.pipeline.moves import Result
from trident.pipeline.table import Outcome
from trident.projects.crew import Crew


def plan(run: Run) -> Result:
    key = f"plan:{run.turn}"
    if not run.attempts.filter(key=key).exists():
        catch_up(run)
    planner = Crew.of(run.project.settings).planner
    order = briefing.order(run, "plan", planner, PlanResult, key, lambda: briefing.common_facts(run))
    [attempt] = obtain(run, Bench(Checkout.Lane.INSPECT, run.head, run.start, digest(run.pk, key)), [order])
    row = Plan(**run.evidence(attempt, run.head), body=attempt.result)
    return Result(Outcome.ASKED if row.content.questions else Outcome.PLANNED, [row])
