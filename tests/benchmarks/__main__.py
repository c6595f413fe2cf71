"""Each benchmark is a function of a scratch folder that yields the rows of timing.py."""

import os
import sys
import time
from collections import Counter

from tests.benchmarks import (
    api,
    batch,
    crowd,
    diff,
    editor,
    github,
    hosts,
    insights,
    library,
    map_speed,
    queue,
    runs,
    server,
    tour,
    train,
    warmth,
)
from tests.benchmarks.table import FAILED, MISSED, lines_of, markdown

BENCHMARKS = {
    "run": runs.small,
    "large": runs.large,
    "many": runs.many,
    "warmth": warmth.warmth,
    "train": train.train,
    "batch": batch.batch,
    "hosts": hosts.hosts,
    "database": hosts.database,
    "server": server.server,
    "api": api.api,
    "editor": editor.editor,
    "map": map_speed.ranking,
    "library": library.library,
    "queue": queue.queue,
    "crowd": crowd.crowd,
    "insights": insights.insights,
    "github": github.github,
    "diff": diff.diff,
    "output": diff.output,
    "tour": tour.tour,
}

names = sys.argv[1:] or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")

load, start = os.getloadavg()[0], time.monotonic()
lines = [line for name in names for line in lines_of(name, BENCHMARKS[name])]
verdicts = Counter(line[-1] for line in lines)
minutes = (time.monotonic() - start) / 60
print(f"{os.cpu_count()} cores, with a load of {load:.1f} at the start. It took {minutes:.1f} minutes.")
print(f"Targets met: {verdicts['Met']}. Missed: {verdicts[MISSED]}. Benchmarks that failed: {verdicts[FAILED]}.\n")
print(markdown(lines))
sys.exit(1 if verdicts[FAILED] else 0)
