"""The project's own checks and the proof of each fix, before any reviewer is paid."""

from django.core.exceptions import ValidationError

from trident.jobs.waiting import Stuck
from trident.jobs.work import obtain_together, start_more
from trident.pipeline.checking import red_target
from trident.pipeline.checking.checks import Checks
from trident.pipeline.checking.proving import Proving
from trident.pipeline.checking.refusals import refuse
from trident.pipeline.delivery.branches import look, restack
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.ordering import stack
from trident.pipeline.table import Outcome
from trident.projects.settings import POLICY_FILE, Policy


def check(run: Run) -> Result:
    mirror = run.project.mirror
    if run.conflicts and (unresolved := mirror.files_with_markers(run.head) & set(run.conflicts)):
        return Result(Outcome.FAILED, fields={"conflicts": sorted(unresolved)})
    if not (changes := mirror.changes(run.start, run.head)):
        raise Stuck("no_change", f"All of this change is already on {run.project.base}. Stop the run to close it.")
    if any(change.path == POLICY_FILE for change in changes):
        try:
            Policy.at(mirror, run.head)
        except ValidationError as error:  # Once merged, it would stop every later run.
            return Result(Outcome.FAILED, fields={"conflicts": [], "refusal": " ".join(error.messages)})
    return refuse(run) or _examine(run)


def meanwhile(run: Run) -> None:
    """A long check holds up no proof, and a long proof no check."""
    if works := Proving(run).works:
        start_more(run, Checks(run, run.head, run.start, run.commands).work, *works)


def _examine(run: Run) -> Result:
    checks, proving = Checks(run, run.head, run.start, run.commands), Proving(run)
    of_checks, *of_proofs = obtain_together(run, checks.work, *proving.works)
    checked = checks.conclude(of_checks)
    outcome, rows = checked.outcome, checked.rows
    if red_target.is_to_blame(run, rows):
        # What fails may be its predecessors' work, which has to pass on the target before it lands.
        if run.stands_on and isinstance(restacked := stack.once_landed(run), Result):
            return restacked
        target, _ = look(run)
        if target != run.start:  # It may have been repaired since.
            return restack(run, target, run.project.mirror.replay(run.start, run.head, target))
        outcome, rows = red_target.wait_for_repair(run, target, rows), []
    proofs = proving.conclude(of_proofs)
    refusal = "" if outcome == Outcome.RETRIED else proving.send_back(proofs, checks_pass=outcome == Outcome.PASSED)
    fields = {"conflicts": [], "refusal": refusal} if run.conflicts or run.refusal or refusal else {}
    return Result(Outcome.FAILED if refusal else outcome, [*rows, *proofs], fields)
