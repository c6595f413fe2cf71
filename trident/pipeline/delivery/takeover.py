"""People working on a run's branch themselves."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from trident.accounts.actions import OPERATOR
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.errors import Conflict
from trident.jobs.actions import require_unfinished
from trident.jobs.auditing import record_on
from trident.jobs.models import Decision, Hold, Job
from trident.jobs.state import Stale, change
from trident.jobs.waiting import start_afresh, withdraw
from trident.pipeline.delivery.branches import look, take_in
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.table import AFTER_THE_PLAN
from trident.projects.actions import refresh_tip
from trident.projects.models import Project, Role
from trident.remotes.remote import RemoteError


@transaction.atomic
def take_over(actor: User, run: Run) -> None:
    """Ends the attempts under way, with their work saved, and withdraws the open decision."""
    run = _current(actor, run)
    require_unfinished(run)
    if run.merge_commit:
        raise Conflict("It has already been merged.")
    if taken := run.holds.filter(kind=Hold.Kind.TAKEN).first():
        raise Conflict(taken.reason)
    with change(run, "taken", actor=actor.username, state=Job.State.ACTIVE, turn=run.turn + 1):
        withdraw(run)
        run.holds.create(kind=Hold.Kind.TAKEN, reason=f"{actor.username} has taken this over.")
        record_on(actor, "run.taken_over", run)


@transaction.atomic
def hand_back(actor: User, run: Run) -> None:
    """Whatever was pushed to the run's branch meanwhile is taken in."""
    run = _current(actor, run)
    if run.holds.filter(kind=Hold.Kind.TAKEN).exists():
        with change(run, "handed_back", actor=actor.username, look_again=True, faults=0):
            start_afresh(run)
            record_on(actor, "run.handed_back", run)


def pushed_work(run: Run) -> Result | None:
    """The move that takes in what people have pushed, if they have."""
    # Before the plan is approved, or over unsaved edits, it waits for the step that pushes the branch.
    if run.step in AFTER_THE_PLAN and not run.has_unsaved_edits:
        target, theirs = look(run)
        if theirs and theirs != run.pushed:
            return take_in(run, target, theirs)
    with change(run, "looked", look_again=False):
        return None


def watched() -> QuerySet[Run]:
    """The runs with an open card, which a push may replace or make out of date."""
    return Run.objects.filter(pk__in=Decision.objects.filter(state=Decision.State.OPEN).values("job"))


@prepared
def _with_branches(project_id: int) -> QuerySet[Run]:
    return watched().filter(project=project_id, step__in=AFTER_THE_PLAN).exclude(checkouts__unsaved=True)


_project = prepared(lambda pk: Project.objects.filter(pk=pk))


def watch(project_id: int) -> None:
    """A background task: one look at the remote for all of a project's waiting runs."""
    [project], runs = _project(project_id), _with_branches(project_id)
    with suppress(RemoteError):  # The next look may work, and landing reads the branch for itself.
        _, tips = project.remote.survey()
        if tips.get(project.base, project.tip) != project.tip:
            refresh_tip(OPERATOR, project)  # Cards compare a quoted spec with it.
        for run in runs:
            if tips.get(run.branch, run.pushed) not in (run.pushed, run.restacked.get("head")):
                with suppress(Stale), change(run, "pushed", look_again=True):
                    withdraw(run)


def _current(actor: User, run: Run) -> Run:
    run.project.require(actor, Role.MAINTAINER)
    return Run.objects.select_for_update(of=["self"]).get(pk=run.pk)
