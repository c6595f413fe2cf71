import pytest

from tests.pages.conftest import admin, new_run, people, project
from tests.pages.records import attempt, built, planned
from trident.jobs.waiting import withdraw
from trident.pipeline.models import Review
from trident.pipeline.table import Step

__all__ = ["admin", "new_run", "people", "project"]


@pytest.fixture
def run(new_run, repo):
    """At the merge gate, with a change that has passed its review and is not on the target."""
    run = new_run()
    planned(run)
    withdraw(run)
    run.step, run.turn, run.branch, run.policy = Step.MERGE_GATE, 5, "trident/work", repo.tip()
    built(run, repo, {"work.txt": "Done.\n"})
    repo.git("reset", "--hard", run.start)
    Review.objects.create(**run.evidence(attempt(run, "review"), run.head), rulings=[], passed=True)
    return run
