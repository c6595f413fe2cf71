"""A batch of twenty with agents of fixed length, beside the time that the agents of its longest chain take."""

import time

from tests.batches.stage import entries
from tests.benchmarks.runs import AGENTS
from tests.benchmarks.timing import Row, timed
from tests.support.instance import AUTO, Instance
from tests.support.repository import Repository

SECONDS = 5
CHAINS = (5, 4, 3, 3, 2, 1, 1, 1)


def batch(folder):
    origin = Repository.create(folder / "work").clone(folder / "origin.git", "--bare")
    graph = {
        f"{chain}-{place}": [f"{chain}-{place - 1}"] if place else []
        for chain, length in enumerate(CHAINS)
        for place in range(length)
    }
    with Instance(folder / "trident", {"TRIDENT_MAX_PARALLEL": "20"}) as trident:
        for name, script in AGENTS.items():
            command = ["sh", "-c", f"sleep {SECONDS}; {script}"]
            trident.post("/agents", {"name": name, "kind": "command", "vendor": name, "command": command}, 201)
        crew = {"planner": "planner", "builder": "builder", "reviewers": ["first", "second"]}
        settings = {**crew, **AUTO, "checks": {"tests": "test -f README.md"}, "max_parallel": 20}
        trident.post("/projects", {"name": "timed", "source": str(origin.path), "settings": settings}, 201)

        def whole_batch():
            address = f"/batches/{trident.post('/projects/timed/batches', {'briefs': entries(graph)}, 201)['id']}"
            while (shown := trident.api.get(address).json())["state"] != "merged":
                assert all(run["state"] != "stuck" for run in shown["runs"]), shown
                assert not shown["decision"], shown
                time.sleep(0.25)

        seconds = timed(whole_batch)
    # The alignment, the plans, which are all made at once, and a build and a review for each run of the chain.
    chain = SECONDS * (2 + 2 * max(CHAINS))
    measured = f"{seconds:.1f} s, {seconds / chain:.2f} times the {chain} s of its longest chain's agents"
    what = f"A batch of {len(graph)}, with {SECONDS} s for each agent call"
    yield Row(what, measured, "1.15 times", seconds <= 1.15 * chain)
