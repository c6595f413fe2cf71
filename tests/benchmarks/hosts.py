"""What a second worker adds, and what one database can take."""

import subprocess
import sys
import time

from tests.batches.stage import brief
from tests.benchmarks.runs import AGENTS
from tests.benchmarks.timing import Row, timed
from tests.hosts.farm import Farm
from tests.support.instance import AUTO, Instance

SECONDS, PLACES, RUNS = 4, 2, 8
PROCESSES, AT_WORK, WRITING_SECONDS = 8, 1000, 5

# Fills a database with attempts that seem to run on other hosts.
FILL = """\
from trident.jobs.models import Attempt, Checkout, Job
from trident.projects.models import Project
project = Project.objects.create(name="busy", source="/nowhere", base="main")
jobs = Job.objects.bulk_create(Job(project=project, kind="run", step="build", host="far") for _ in range({count}))
checkout = Checkout.objects.create(project=project, lane="forge", host="far")
Attempt.objects.bulk_create(Attempt(job=job, round=1, turn=0, host="far", checkout=checkout) for job in jobs)
"""
# Changes one job for as long as it is told. As in a run, every sixth change starts an attempt, and so reads the line.
WRITE = """\
import time
from trident.jobs.line import Line
from trident.jobs.models import Job
from trident.jobs.state import advancing, change
job = Job.objects.create(project=Job.objects.first().project, kind="run", step="build")
advancing.set(job.pk)
print(flush=True)
until = time.monotonic() + float(input())
while time.monotonic() < until:
    with change(job, "timed"):
        if job.epoch % 6 == 0:
            Line().why_not(job)
print(job.epoch)
"""


def hosts(folder):
    with Farm(folder, timeout=60) as farm:
        seconds = []
        for name in ("one", "two"):
            farm.worker(name, PLACES).start()
            # A new data folder's first run compiles the secret scanner's rules.
            _merge(farm.server, _project(farm, f"first-on-{name}", 0), 2 * PLACES)
            project = _project(farm, name, SECONDS)
            seconds.append(timed(lambda project=project: _merge(farm.server, project, RUNS)))
    alone, together = seconds
    measured = f"{alone / together:.2f} times the runs of one: {RUNS} runs in {together:.0f} s, against {alone:.0f} s"
    what = f"Two workers of {PLACES} places, with {SECONDS} s for each agent call"
    yield Row(what, measured, "1.9 times", alone >= 1.9 * together)


def database(folder):
    with Farm(folder / "farm", timeout=60) as farm:
        farm.worker("one").start()
        _merge(farm.server, _project(farm, "counted", 0), 1)
        [(changes,)] = farm.server.rows("SELECT sum(epoch) FROM jobs_job WHERE kind = 'run'")
    yield "Changes to its job that one run makes", str(changes)

    instance = Instance(folder / "busy", on_postgresql=True)
    instance.command("token", "admin", "--admin", check=True)
    _python(instance, FILL.format(count=AT_WORK)).communicate()
    writers = [_python(instance, WRITE) for _ in range(PROCESSES)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(WRITING_SECONDS, file=writer.stdin, flush=True)
    rate = sum(int(writer.communicate()[0]) for writer in writers) / WRITING_SECONDS
    what = f"Changes that one database takes from {PROCESSES} processes, with {AT_WORK:,} attempts at work and no fsync"
    yield what, f"{rate:,.0f} a second, or {rate / float(changes):.1f} runs a second"


def _project(farm, name, seconds):
    """Named with its own agents, and mirrored on every host."""
    for role, script in AGENTS.items():
        command = ["sh", "-c", f"sleep {seconds}; {script}"]
        agent = {"name": f"{name}-{role}", "kind": "command", "vendor": role, "command": command}
        farm.server.post("/agents", agent, 201)
    crew = {
        "planner": f"{name}-planner",
        "builder": f"{name}-builder",
        "reviewers": [f"{name}-first", f"{name}-second"],
    }
    settings = {**crew, **AUTO, "checks": {"tests": "test -f README.md"}, "max_parallel": 20}
    farm.server.post("/projects", {"name": name, "source": farm.origin(name)[1], "settings": settings}, 201)
    farm.await_mirrors()
    return name


def _merge(server, project, count):
    for run in [server.submit(project, brief(f"part-{number}")) for number in range(count)]:
        while (state := run["state"]) != "merged":
            assert state != "stuck", repr(run)
            time.sleep(0.25)


def _python(instance, code):
    env = instance.env | {"DJANGO_SETTINGS_MODULE": "trident.settings"}
    command = [sys.executable, "-c", f"import django\ndjango.setup()\n{code}"]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
