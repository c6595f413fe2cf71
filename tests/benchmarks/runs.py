"""Submit to merged through the API, with agents that answer at once, beside the same work done by git alone."""

import itertools
import shutil
import statistics
import time
from datetime import datetime

from tests.benchmarks.timing import Row, median_within, ms, p95_within, timed
from tests.support.instance import AUTO, Instance
from tests.support.repository import Repository

POLL = 0.01
AGENTS = {
    "planner": """echo '{"summary": "Plan.", "steps": [{"text": "Do it.", "fixes": ["F1"], "files": []}]}'""",
    "builder": """read -r id </proc/sys/kernel/random/uuid; echo "$id" >"$id.txt"; echo '{"summary": "Built."}'""",
    "first": """echo '{"fixes": [{"id": "F1", "met": true, "evidence": "Seen."}], "findings": []}'""",
}
AGENTS["second"] = AGENTS["first"]


def small(folder):
    yield from _one_at_a_time(folder, 20, 30)


def large(folder):
    """The targets are for the usual size."""
    for row in _one_at_a_time(folder, 7000, 15):
        yield row[:2]


def many(folder, count=20):
    with Instance(folder / "trident") as trident:
        add_project(trident, origin_of(folder, 20))
        seconds = timed(lambda: [await_merge(run) for run in [trident.submit("timed") for _ in range(count)]])
    yield f"{count} runs submitted together to one project, until all have merged", f"{seconds:.1f} s"


def _one_at_a_time(folder, files, count):
    origin = origin_of(folder, files)
    beside = origin.clone(folder / "beside.git", "--bare")
    clone = beside.clone(folder / "clone")
    runs, ours, gits = [], [], []

    def one_run():
        runs.append(trident.submit("timed"))
        await_merge(runs[-1])

    with Instance(folder / "trident") as trident:
        add_project(trident, origin)
        for number in range(count + 1):
            ours.append(timed(one_run))
            gits.append(timed(lambda number=number: _git_alone(clone, number)))
        gaps = [gap for run in runs[1:] for gap in _hand_offs(run)]
        calls = max(_calls_in_a_row(run) for run in runs)

    git = statistics.median(gits[1:])
    times = statistics.median(ours[1:]) / git
    yield median_within(0.5, f"Submit to merged, {files:,} files", ours[1:], f"; the first run {ms(ours[0])}")
    yield Row("Against git alone", f"{times:.1f} times {ms(git)}", "12 times", times <= 12)
    yield p95_within(0.1, "Hand-off: one step's process ending to the next one running", gaps)
    yield Row("Agent calls one after another, in a change that is right first time", str(calls), "3", calls <= 3)


def origin_of(folder, files):
    work = Repository.create(folder / "work")
    work.write({f"package{n // 50}/module{n}.py": f"VALUE = {n}\n" * 100 for n in range(files)})
    work.git("add", ".")
    work.git("-c", "gc.auto=0", "commit", "--quiet", "-m", "Add the code")
    return work.clone(folder / "origin.git", "--bare")


def add_project(trident, origin):
    for name, script in AGENTS.items():
        trident.post("/agents", {"name": name, "kind": "command", "vendor": name, "command": ["sh", "-c", script]}, 201)
    crew = {"planner": "planner", "builder": "builder", "reviewers": ["first", "second"]}
    settings = {**crew, **AUTO, "checks": {"tests": "test -f README.md"}}
    trident.post("/projects", {"name": "timed", "source": str(origin.path), "settings": settings}, 201)


def await_merge(run):
    while (state := run["state"]) != "merged":
        assert state != "stuck", repr(run)
        time.sleep(POLL)


def _git_alone(clone, number):
    """What a person would type for the same change, in a clone that they already have."""
    branch = f"change-{number}"
    clone.git("fetch", "origin")
    clone.git("switch", "--create", branch, "origin/main")
    shutil.copy(clone.path / "README.md", clone.path / f"{branch}.txt")
    clone.git("add", "--all")
    clone.git("commit", "-m", "Build")
    clone.git("diff", "origin/main")
    clone.git("push", "origin", branch)
    clone.git("switch", "main")
    clone.git("merge", "--squash", branch)
    clone.git("commit", "-m", "Merge")
    clone.git("push", "origin", "main", f":{branch}")


def _hand_offs(run):
    """From the last process of one step ending to the last of the next one running, by the supervisors' clocks."""
    steps = [list(group) for _, group in itertools.groupby(run.attempts(), lambda attempt: attempt["role"])]
    for before, after in itertools.pairwise(steps):
        ended = max(datetime.fromisoformat(attempt["ended"]) for attempt in before)
        yield (max(datetime.fromisoformat(attempt["started"]) for attempt in after) - ended).total_seconds()


def _calls_in_a_row(run):
    """The longest chain of agents' calls in which each was ordered only after the one before it had ended."""
    query = f"SELECT created, ended FROM jobs_attempt WHERE job_id = {run.id} AND agent_kind != '' ORDER BY ended"
    calls = run.instance.rows(query)
    chain = calls[:1]
    for ordered, ended in calls:
        if ordered >= chain[-1][1]:
            chain.append((ordered, ended))
    return len(chain)
