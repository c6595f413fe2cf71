"""The project's own checks, before any reviewer is paid."""

from django.core.exceptions import ValidationError

from trident.jobs.waiting import Stuck
from trident.pipeline.checks import run_checks
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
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
    checked = run_checks(run, run.head, run.start, run.commands)
    return Result(
        checked.outcome, checked.rows, {"conflicts": [], "refusal": ""} if run.conflicts or run.refusal else {}
    )
