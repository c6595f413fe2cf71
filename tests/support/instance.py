"""A real `trident serve` process, driven through its API."""

import atexit
import itertools
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import httpx
import psutil

from tests.support import postgresql

TRIDENT = str(Path(sys.executable).with_name("trident"))
PYTHON = str(Path(sys.executable).resolve())
SCRIPTED_AGENT = str(Path(__file__).with_name("scripted_agent.py"))
AUTO = {"plan_gate": "auto", "merge_gate": "auto"}

BRIEF = """\
Record the work

SPEC: The work is recorded in work.txt.
CURRENT: Nothing is recorded.
GAP: There is no record.
FIXES: Write a line to work.txt for each round.
OUT OF SCOPE: none
"""

_numbers = itertools.count(1)


def objection(text="It drops the last line."):
    """A reviewer's move that blocks."""
    return {"result": {"findings": [{"kind": "data_loss", "file": "work.txt", "line": 1, "text": text}]}}


def eventually(look, what="a condition", seconds=60):
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Gave up waiting for {what() if callable(what) else what}"
        # Ever less often, since each look takes the processor from the work that it waits for.
        time.sleep(min(0.03 + waited / 15, 0.25))
    return found


@cache
def _migrated(on_postgresql):
    """A data folder with only an admin's token in it. Copying it saves every later server a migration."""
    folder = Path(tempfile.mkdtemp(prefix="trident-test-"))
    atexit.register(shutil.rmtree, folder)
    instance = Instance(folder, on_postgresql=on_postgresql)
    return instance, instance.command("token", "admin", "--admin", check=True).stdout.strip()


class Instance:
    def __init__(self, folder, env=None, trident=TRIDENT, on_postgresql=postgresql.EVERYWHERE):
        """It gets a database of its own, unless `env` has a DATABASE_URL; an empty one means SQLite."""
        self.folder, self.home, self.trident = folder, folder / "home", trident
        self.signals = folder / "signals"
        self.signals.mkdir(parents=True)
        self.env = {**os.environ, "TRIDENT_HOME": str(self.home), "TRIDENT_RETRY_DELAYS": "0,0"}
        self.env |= {"TRIDENT_MIN_FREE_MB": "50", **(env or {})}
        self._joins = bool(self.env.get("DATABASE_URL"))
        if on_postgresql and "DATABASE_URL" not in self.env:
            self.env["DATABASE_URL"] = postgresql.server().new_database()
        self.server = self.api = None
        self.port = 0
        # A stand-in may kill it from another thread, as soon as it does any work.
        self._starting = threading.RLock()

    def command(self, *arguments, **options):
        command = [self.trident, *map(str, arguments)]
        return subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True, **options)

    def start(self, command="serve"):
        """After a first start, it comes back on the same port."""
        with self._starting:
            return self._start(command)

    def _start(self, command):
        token = None
        if not self.home.exists() and (self.trident, command) == (TRIDENT, "serve") and not self._joins:
            database = self.env.get("DATABASE_URL")
            migrated, token = _migrated(bool(database))
            shutil.copytree(migrated.home, self.home)
            if database:
                postgresql.server().copy(migrated.env["DATABASE_URL"], database)
        self.log = self.folder / f"server-{next(_numbers)}.log"
        with self.log.open("w") as log:
            arguments = [self.trident, command, "--port", str(self.port)]
            self.server = subprocess.Popen(arguments, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        try:
            eventually(
                lambda: "is ready at" in self.output or self.server.poll() is not None, lambda: self.output[-3000:]
            )
        except BaseException:
            self.kill()
            raise
        assert self.server.poll() is None, self.output
        self.port = int(re.search(r"ready at http://[\d.]+:(\d+)", self.output)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = self.api or self.client("admin", "--admin", token=token)
        return self

    @property
    def output(self):
        return self.log.read_text()

    @property
    def first_run_link(self):
        return eventually(lambda: re.search(r"^ +(http://\S+)$", self.output, re.M))[1]

    def client(self, name, *options, token=None):
        token = token or self.command("token", name, *options, check=True).stdout.strip()
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, trust_env=False, timeout=60)

    def rows(self, query):
        """Reads the server's database, for what no page or route shows."""
        if url := self.env.get("DATABASE_URL"):
            import psycopg

            database = psycopg.connect(url)
        else:
            database = sqlite3.connect(self.home / "database" / "trident.sqlite3")
        with closing(database):
            return database.execute(query).fetchall()

    def services(self):
        return psutil.Process(self.server.pid).children(recursive=True)

    def kill(self):
        """kill -9 of the server and of all its descendants."""
        with self._starting:
            for process in [psutil.Process(self.server.pid), *self.services()]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.server.wait()

    def close(self):
        from trident.sandbox.process import Process

        self.server.terminate()
        self.server.wait()
        self.api.close()
        for folder in self.home.glob("attempts/*[0-9]"):
            Process(folder).remove()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()

    def post(self, path, body=None, expect=200):
        response = self.api.post(path, json=body)
        assert response.status_code == expect, response.text
        return response.json()

    def agent(self, script=None, vendor="a"):
        """Adds a scripted agent (see scripted_agent.py) and returns its name."""
        name = f"agent-{next(_numbers)}"
        command = [PYTHON, "-S", "-I", SCRIPTED_AGENT, json.dumps(script or {}), str(self.signals)]
        self.post("/agents", {"name": name, "kind": "command", "vendor": vendor, "command": command}, 201)
        return name

    def project(self, source, forge=None, argus=None, base=None, **settings):
        """`forge` scripts the planner and builder; `argus` scripts the second of two reviewers. Returns the name."""
        name, builder = f"project-{next(_numbers)}", self.agent(forge)
        reviewers = [self.agent(vendor="a"), self.agent(argus, vendor="b")]
        crew = {"planner": builder, "builder": builder, "reviewers": reviewers, "checks": {"tests": "true"}}
        body = {"name": name, "source": str(getattr(source, "path", source)), "base": base, "settings": crew | settings}
        self.post("/projects", body, 201)
        return name

    def submit(self, project, brief=BRIEF):
        return Run(self, self.post(f"/projects/{project}/runs", {"brief": brief}, 201)["id"], project)

    def run(self, source, forge=None, argus=None, brief=BRIEF, **settings):
        return self.submit(self.project(source, forge, argus, **settings), brief)

    def signal(self, name):
        (self.signals / name).touch()


class Run:
    def __init__(self, instance, id, project=None):
        self.instance, self.id, self.project = instance, id, project

    def get(self, path=""):
        return self.instance.api.get(f"/runs/{self.id}{path}").raise_for_status().json()

    def __getitem__(self, field):
        return self.get()[field]

    def __repr__(self):
        story = [(each["role"], each["state"], each["detail"], each["log"][-300:]) for each in self.attempts()]
        return f"{self.get()}\n{self.open_decision()}\n{story}\n{self.instance.output[-3000:]}"

    def attempts(self, *roles):
        return [each for each in self.get("/attempts")["items"] if not roles or each["role"] in roles]

    def open_decision(self):
        """Its own, or that of the obstacle that it waits behind."""
        decisions = self.instance.api.get("/decisions").json()["items"]
        return next((each for each in decisions if self.id in [each["run"], *each["waiting"]]), None)

    def settles(self):
        """Waits until the run has merged or asks, and returns its decision, if any."""
        found = eventually(lambda: self.open_decision() or self["state"] == "merged", self.__repr__)
        return None if found is True else found

    def asks(self, kind):
        decision = self.settles()
        assert decision, repr(self)
        assert decision["kind"] == kind, repr(self)
        return decision

    def decide(self, kind, action="approve", message=None):
        decision = self.asks(kind)
        self.instance.post(f"/decisions/{decision['id']}", {"action": action, "message": message})
        return decision

    def merges(self):
        assert self.settles() is None, repr(self)
        return self["merge_commit"]

    def waits_for(self, signal):
        """Until a scripted agent has reached its "wait"."""

        def reached():
            return any(
                each["state"] == "running" and f"waiting for {signal}" in each["log"] for each in self.attempts()
            )

        eventually(reached, self.__repr__)

    def stop(self):
        self.instance.post(f"/runs/{self.id}/stop")
        eventually(lambda: all(each["state"] != "running" for each in self.attempts()), self.__repr__)

    def resume(self):
        self.instance.post(f"/runs/{self.id}/resume")

    def configure(self, **settings):
        self.instance.api.patch(f"/projects/{self.project}", json={"settings": settings}).raise_for_status()
