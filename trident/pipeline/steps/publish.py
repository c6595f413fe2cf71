"""The run's branch goes to the remote only now, because a push runs the repository's CI with its secrets."""

from trident.pipeline.branches import look, take_in
from trident.pipeline.flags import CI, flags_of
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.table import Outcome


def publish(run: Run) -> Result:
    target, theirs = look(run)
    if theirs not in (run.pushed, run.head):
        return take_in(run, target, theirs)
    if theirs != run.head:
        if any(flag["kind"] == CI for flag in flags_of(run, run.project.mirror.changes(run.start, run.head))):
            return Result(Outcome.PUBLISHED)
        run.project.remote.move(run.branch, run.head, expected=theirs)
    return Result(Outcome.PUBLISHED, fields={"pushed": run.head})
