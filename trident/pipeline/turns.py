"""Runs that wait for other runs: whether they still must, and waking them when they may not."""

from trident.jobs.models import Hold, Job
from trident.jobs.state import wake
from trident.pipeline import dependencies
from trident.pipeline.models import Run


def still_waits(run: Run, hold: Hold) -> bool:
    return hold.kind == Hold.Kind.DEPENDENCY and dependencies.still_holds(run, hold.reason)


def wake_followers(run: Run) -> None:
    for dependent in run.all_dependents():
        if dependent.state == Job.State.ACTIVE:
            wake(dependent.pk)
