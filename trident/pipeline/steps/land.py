"""Squash the approved diff on to the target branch. Only a tree that passed the checks lands."""

from contextlib import suppress

from trident.jobs.models import Action, Decision, Hold, Job
from trident.jobs.state import change
from trident.jobs.waiting import Stuck, wait
from trident.pipeline.branches import look, restack, take_in
from trident.pipeline.checks import run_checks
from trident.pipeline.flags import NO_CHECKS
from trident.pipeline.models import Receipt, Run
from trident.pipeline.moves import Result
from trident.pipeline.receipt import record_of
from trident.pipeline.table import Outcome, Step
from trident.projects.actions import note_tip
from trident.projects.settings import Policy
from trident.remotes.remote import Moved, RemoteError
from trident.vcs.mirror import Merge


def land(run: Run) -> Result:
    project, mirror = run.project, run.project.mirror
    target, theirs = look(run)
    if run.candidate and target != run.candidate_on and mirror.contains(target, run.candidate):
        return _landed(run)
    if theirs != run.pushed:
        return take_in(run, target, theirs)
    approval = _approval(run)

    if run.candidate_on != target:
        _wait_for_turn(run)
        merge = mirror.replay(run.start, run.head, target)
        if merge.conflicts:
            return restack(run, target, merge)
        if target != run.start and merge.tree == mirror.tree(target):
            return restack(run, target, merge)  # The check step finds that nothing is left, and says so.
        candidate = mirror.commit(merge.tree, [target], _message(run))
        with change(run, "candidate", {"commit": candidate}, candidate=candidate, candidate_on=target):
            pass

    policy = run.commands if target == run.policy else Policy.at(mirror, target).under(project.settings)
    if not policy.checks and not any(flag["kind"] == NO_CHECKS for flag in approval.subject["flags"]):
        # The checks have gone since the approval, which did not show that.
        return _on_target(run, target)
    checked = run_checks(run, run.candidate, target, policy)
    if checked.outcome == Outcome.FAILED:
        return Result(Outcome.FAILED, checked.rows, _on_target(run, target).fields)
    if checked.outcome != Outcome.PASSED:
        return Result(checked.outcome)

    # A stop either wins this swap, and nothing lands, or comes after it and is refused.
    with change(run, "landing", committing=True):
        run.checkresults.filter(turn=run.turn).delete()  # From a try in this turn that the remote refused.
        for row in checked.rows:
            row.save()
    try:
        project.remote.move(project.base, run.candidate, expected=target)
    except Moved:
        return Result(Outcome.RETRIED)
    note_tip(project, run.candidate)
    return _landed(run)


def _on_target(run: Run, target: str) -> Result:
    return restack(run, target, Merge(run.project.mirror.tree(run.candidate), []))


def _approval(run: Run) -> Decision:
    """The table already allows no other way here. A merge cannot be taken back, so it is checked twice."""
    decision = run.decisions.filter(kind=Decision.Kind.MERGE).last()
    reviews = run.latest_reviews()
    approved = decision and decision.action == Action.APPROVE and run.binding.items() <= decision.subject.items()
    if not (
        decision and approved and reviews and all(review.passed and review.commit == run.head for review in reviews)
    ):
        raise Stuck("unapproved", "This commit has no review and approval of its own, so it will not be merged.")
    return decision


def _wait_for_turn(run: Run) -> None:
    """Landing now would void the checks that another run's candidate is going through."""
    landing = Run.objects.filter(project=run.project_id, state=Job.State.ACTIVE, step=Step.LAND, holds=None)
    if ahead := landing.exclude(pk=run.pk).exclude(candidate="").first():
        wait(run, Hold.Kind.BEHIND, f"Waiting for run {ahead.pk} to land first.", behind=ahead)


def _message(run: Run) -> str:
    _, block = run.contract.as_text().split("\n", 1)
    return f"{run.contract.title}\n\n{block.strip()}\n\nTrident-Run: {run.pk}\n"


def _landed(run: Run) -> Result:
    if run.pushed:
        with suppress(RemoteError):  # Someone has moved the branch or is using it, so it stays.
            run.project.remote.delete(run.branch, expected=run.pushed)
    record = record_of(run) | {"state": Step.MERGED, "merge_commit": run.candidate}
    return Result(Outcome.LANDED, [Receipt(run=run, body=record)], {"merge_commit": run.candidate})
