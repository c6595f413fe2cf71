"""One time that a routine runs. Its agent is called only if there is room for a proposal and something new to read."""

from collections.abc import Sequence

from django.db import transaction

from briefs.routines import audits, changelog, debt
from briefs.routines.models import Routine, RoutineJob
from briefs.routines.proposals import room_of
from trident.budgets import purses
from trident.budgets.actions import open_budget
from trident.budgets.reserving import OBSTACLE
from trident.jobs.advance import JobKind
from trident.jobs.models import Attempt, Job
from trident.jobs.obstacles import Obstructed, get_help
from trident.jobs.state import change
from trident.jobs.target import target_tip
from trident.jobs.waiting import Stuck
from trident.projects.limits import Limits

Outcome = RoutineJob.Outcome


def _take_step(job: RoutineJob) -> None:
    if job.routine is None:
        _end(job, Outcome.STOPPED)
    elif job.step == RoutineJob.LOOK:
        _look(job, job.routine)
    elif room_of(job.routine):
        _begin(job, job.routine)
    else:
        _end(job, Outcome.NO_ROOM)


def _begin(job: RoutineJob, routine: Routine) -> None:
    tip = target_tip(job.project)
    if routine.kind == Routine.Kind.DEBT:
        files = debt.files_in_debt(routine, tip)
        with transaction.atomic():
            _end(job, Outcome.LOOKED if debt.propose_repayments(job, routine, files) else Outcome.NOTHING_NEW)
    elif routine.kind == Routine.Kind.CHANGELOG:
        file = changelog.file_at(routine, tip)
        with transaction.atomic():
            _end(job, Outcome.LOOKED if changelog.propose_entries(job, routine, file) else Outcome.NOTHING_NEW)
    elif audits.has_seen(routine, subject := audits.subject_of(routine, tip)):
        _end(job, Outcome.NOTHING_NEW)
    else:
        with transaction.atomic():
            budget = open_budget(job.project, routine.title, Limits(**routine.budget))
            with change(job, "based", {"commit": tip}, step=job.LOOK, head=tip, looked_at=subject, budget=budget):
                pass


def _look(job: RoutineJob, routine: Routine) -> None:
    result, others = audits.look(job, routine), audits.open_work(job)
    with transaction.atomic():
        skipped = audits.propose_new(job, routine, [brief.contract for brief in result.briefs], others)
        _end(job, Outcome.LOOKED, summary=result.summary, skipped=skipped)


def _give_up(job: RoutineJob, stuck: Stuck) -> None:
    """What holds up other work too is one card in the queue. A failure of its own is tried again at its next slot."""
    if not isinstance(stuck, Obstructed):
        # An attempt's log has a page of its own. Any other cause is kept nowhere else.
        cause = "" if "attempts" in stuck.subject else stuck.subject["detail"]
        _end(job, Outcome.FAILED, summary=f"{stuck} {cause}".strip())
    elif job.budget and stuck.key == OBSTACLE + (purse := purses.of_budget(job.budget)).key:
        _end(job, Outcome.OVER_BUDGET, summary=purse.standing)
    else:
        get_help(job, stuck)


def _when_stopped(job: RoutineJob) -> None:
    """The next one may begin only when this one's agent has gone."""
    if not job.attempts.filter(state=Attempt.State.RUNNING).exists():
        _end(job, Outcome.STOPPED)


def _end(job: RoutineJob, outcome: Outcome, summary: str = "", skipped: Sequence[dict[str, str]] = ()) -> None:
    data = {"outcome": outcome}
    with change(job, "finished", data, state=Job.State.FINISHED, outcome=outcome, summary=summary, skipped=skipped):
        job.holds.all().delete()


ROUTINE = JobKind[RoutineJob](
    load=lambda pk: RoutineJob.objects.select_related("project", "routine", "budget").get(pk=pk),
    take_step=_take_step,
    give_up=_give_up,
    when_stopped=_when_stopped,
)
