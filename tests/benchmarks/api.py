"""The API's rate with one token, and the command line's start."""

import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.timing import Row, median_within, timed
from tests.support.instance import BRIEF, Instance
from tests.support.repository import Repository

REQUESTS = 1000


def api(folder):
    with Instance(folder / "trident") as trident:
        run = trident.run(Repository.create(folder / "repo"))
        run.asks("plan")
        start = time.perf_counter()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: run.get(), range(REQUESTS)))
        rate = REQUESTS / (time.perf_counter() - start)
        yield Row("`GET /runs/{id}` with one token", f"{rate:.0f} a second", "200 a second", rate >= 200)

        (trident.folder / "brief.md").write_text(BRIEF)
        for line in ("--help", "brief check brief.md"):
            samples = [timed(lambda line=line: trident.command(*line.split(), check=True)) for _ in range(10)]
            yield median_within(0.3, f"`trident {line}`", samples)
