"""The page of insights over a long history, all of which lies in the period that is shown."""

from contextlib import closing

from tests.benchmarks.timing import median_within, timed
from tests.pages.browsing import member
from tests.pages.visitor import Visitor
from tests.support.instance import Instance
from tests.support.repository import Repository
from tests.together.history import make_up

RUNS = 100_000


def insights(folder):
    with Instance(folder / "trident") as trident:
        repository = Repository.create(folder / "repo")
        projects = [trident.project(repository) for _ in range(3)]
        make_up(trident, RUNS, 28, *projects)
        with closing(Visitor(trident, member(trident, *projects))) as web:
            views = {"by day": "period=month", "all time": "period=all", "one of 3 projects": f"project={projects[0]}"}
            for what, query in views.items():
                assert "Caught alone" in web.get(f"/insights?{query}", timeout=60).text
                samples = [timed(lambda query=query: web.get(f"/insights?{query}")) for _ in range(20)]
                yield median_within(0.3, f"Insights over {RUNS:,} runs, {what}", samples)
