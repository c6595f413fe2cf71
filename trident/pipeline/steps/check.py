"""The project's own checks, before any reviewer is paid."""

from trident.pipeline.checks import run_checks
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.table import Outcome


def check(run: Run) -> Result:
    if run.conflicts and (unresolved := run.project.mirror.files_with_markers(run.head) & set(run.conflicts)):
        return Result(Outcome.FAILED, fields={"conflicts": sorted(unresolved)})
    checked = run_checks(run, run.head, run.start, run.commands)
    return Result(checked.outcome, checked.rows, {"conflicts": []} if run.conflicts else {})
