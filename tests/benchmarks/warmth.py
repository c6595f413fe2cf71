"""A warm checkout of 7,000 files with 2,000 more from set-up, as the next run finds it."""

from datetime import datetime

from tests.benchmarks.runs import add_project, await_merge, origin_of
from tests.benchmarks.timing import median_within
from tests.support.instance import Instance

SETUP = "mkdir deps; cp -r package{1..40} deps"
RUNS = 6


def warmth(folder):
    with Instance(folder / "trident") as trident:
        add_project(trident, origin_of(folder, 7000))
        trident.api.patch("/projects/timed", json={"settings": {"setup": SETUP}}).raise_for_status()
        runs = []
        for _ in range(RUNS + 1):
            runs.append(trident.submit("timed"))
            await_merge(runs[-1])
        gaps = [_until_ready(run) for run in runs[1:]]
    yield median_within(0.2, "A warm checkout of 7,000 files: the plan ending to Forge's room running", gaps)


def _until_ready(run):
    plan, setup, *_ = run.attempts()
    assert "its files were kept" in setup["log"]
    return (datetime.fromisoformat(setup["started"]) - datetime.fromisoformat(plan["ended"])).total_seconds()
