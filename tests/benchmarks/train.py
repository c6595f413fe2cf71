"""Approved changes with a slow check, from the first approval until all have landed."""

from tests.benchmarks.runs import add_project, await_merge, origin_of
from tests.benchmarks.timing import Row, timed
from tests.support.instance import Instance


def train(folder):
    usual, wide = (_landing(folder / str(places), places) for places in (4, 8))
    what = "Eight approved changes with a 2 s check"
    yield Row(f"{what}, with `max_parallel` at its default of 4", f"{usual:.1f} s", "6 s", usual <= 6)
    yield f"{what}, with `max_parallel` at 8", f"{wide:.1f} s"


def _landing(folder, places):
    with Instance(folder / "trident") as trident:
        add_project(trident, origin_of(folder, 20))
        settings = {"merge_gate": "human", "max_parallel": places, "checks": {"tests": "sleep 2"}}
        trident.api.patch("/projects/timed", json={"settings": settings}).raise_for_status()
        runs = [trident.submit("timed") for _ in range(8)]
        cards = [run.asks("merge") for run in runs]

        def land():
            for card in cards:
                trident.post(f"/decisions/{card['id']}", {"action": "approve"})
            for run in runs:
                await_merge(run)

        return timed(land)
