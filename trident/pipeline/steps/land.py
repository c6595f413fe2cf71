"""Squash the approved diff on to the target branch. Only a tree that passed the checks lands."""

from typing import Any, NoReturn

from django.utils import timezone

from trident.jobs.approving import is_enough
from trident.jobs.models import Action, Decision
from trident.jobs.state import change
from trident.jobs.waiting import Stuck
from trident.jobs.work import obtain_together
from trident.pipeline.checking.checks import SECOND_TRY, Checks, run_checks
from trident.pipeline.checking.flags import NO_CHECKS, PROTECTED, lands_on_protected
from trident.pipeline.delivery.branches import look, restack, take_in
from trident.pipeline.delivery.ci import await_ci, await_queue
from trident.pipeline.delivery.offers import offer_of, pull_of, record
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.ordering import stack, train
from trident.pipeline.ordering.missing import ask_if_work_is_missing
from trident.pipeline.reviewing.standing import is_cleared
from trident.pipeline.steps.publish import put_forward
from trident.pipeline.steps.verify import landed, merged_there
from trident.pipeline.table import Outcome
from trident.projects.actions import note_tip
from trident.remotes.pulls import Pull, State
from trident.remotes.remote import Moved, Refused
from trident.vcs.mirror import Merge


def land(run: Run) -> Result:
    project, mirror = run.project, run.project.mirror
    predecessors = stack.once_landed(run)
    if isinstance(predecessors, Result):
        return predecessors
    if ahead := train.ahead_of(run):
        _follow(run, ahead)
    looked = timezone.now()
    target, theirs = look(run)
    if run.candidate and target != run.candidate_on and mirror.contains(target, run.candidate):
        return landed(run)
    if theirs not in (run.pushed, run.head):
        return take_in(run, target, theirs)
    ask_if_work_is_missing(run, predecessors, target)
    approval, pull = _approval(run), pull_of(run)
    if project.remote.has_pull_requests and not (pull and pull.state == State.OPEN and run.pushed == run.head):
        put_forward(run, theirs)
        return Result(Outcome.RETRIED, fields={"pushed": run.head})
    if pull and (pull.queued or pull.dropped):
        return await_queue(run, pull)
    if pull and (result := _await_remote(run, pull, target)):
        return result

    if not run.candidate or run.candidate_on != target or mirror.lacks_signature(run.candidate, target):
        if merge := train.board(run, target, looked):
            return restack(run, target, merge)  # Without a conflict, the check step finds that nothing is left.
        if run.candidate_on != target:
            return land(run)

    rules, shown = run.rules_at(target), {flag["kind"] for flag in approval.subject["flags"]}
    policy = rules.under(run.project.settings)
    if not policy.checks and NO_CHECKS not in shown:
        # The checks have gone since the approval, which did not show that.
        return _on_target(run, target)
    is_revoked = approval.automatic and "merge_gate" not in project.gates_opened_by
    if (
        is_revoked
        or not _has_its_approvers(run, approval)
        or (PROTECTED not in shown and lands_on_protected(run, rules))
    ):
        return _on_target(run, target)
    checked = run_checks(run, run.candidate, target, policy)
    if checked.outcome == Outcome.FAILED:
        return Result(Outcome.FAILED, checked.rows, _on_target(run, target).fields)
    if checked.outcome != Outcome.PASSED:
        return Result(checked.outcome)
    if checked.needed_a_second_try and SECOND_TRY not in shown:
        # That is a risk flag, which the approval did not show.
        return Result(Outcome.MOVED, checked.rows, _on_target(run, target).fields)

    # A stop either wins this swap, and nothing lands, or comes after it and is refused.
    asking: dict[str, Any] = {"pull": pull.but(asked=run.head).stored} if pull else {}
    with change(run, "landing", committing=True, **asking):
        run.checkresults.filter(turn=run.turn).delete()  # From a try in this turn that the remote refused.
        for row in checked.rows:
            row.save()
    return _merge(run, target)


def _follow(run: Run, ahead: Run) -> NoReturn:
    """The checks run now, and are judged at the front: until then, a failure may belong to a change that is ahead."""
    if run.candidate:
        policy = run.rules_at(run.project.tip).under(run.project.settings)
        obtain_together(run, Checks(run, run.candidate, run.candidate_on, policy).work)
    train.wait_behind(run, ahead)


def _await_remote(run: Run, pull: Pull, target: str) -> Result | None:
    """A run takes its place in the train only when the remote is ready to merge it."""
    merge = run.project.mirror.replay(run.start, run.head, target)
    if merge.conflicts or (pull.behind and target != run.start):
        return restack(run, target, merge)
    return None if (outcome := await_ci(run, pull)) == Outcome.PASSED else Result(outcome)


def _merge(run: Run, target: str) -> Result:
    pull = pull_of(run)
    try:
        commit = run.project.remote.merge(offer_of(run), run.candidate, expected=target)
    except (Moved, Refused) as refusal:
        record(run, pull and pull.but(asked=""))
        if isinstance(refusal, Refused):
            raise
        return Result(Outcome.RETRIED)
    if not pull:
        note_tip(run.project, commit)
        return landed(run)
    if commit:
        return merged_there(run, pull.but(merge_commit=commit))
    record(run, pull := pull.but(queued=True))
    return await_queue(run, pull)


def _on_target(run: Run, target: str) -> Result:
    return restack(run, target, Merge(run.project.mirror.tree(run.candidate), []))


def _has_its_approvers(run: Run, approval: Decision) -> bool:
    """The rules or a role may have changed since, and the target may have moved a file to a path that they name."""
    changes = run.project.mirror.changes(run.candidate_on, run.candidate) if run.project.settings.approvers else ()
    return is_enough(approval, run, [each.path for each in changes])


def _approval(run: Run) -> Decision:
    """The table already allows no other way here. A merge cannot be taken back, so it is checked twice."""
    decision = run.decisions.filter(kind=Decision.Kind.MERGE).last()
    approved = decision and decision.action == Action.APPROVE and run.is_shown_in(decision.subject)
    if not (decision and approved and is_cleared(run)):
        raise Stuck("unapproved", "This commit has no review and approval of its own, so it will not be merged.")
    return decision
