"""A server and its workers, each with a data folder of its own, and repositories that all of them reach by URL."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import psutil

from tests.support.instance import Instance, eventually
from tests.support.repository import ENV, Repository
from trident.sandbox.process import Process

# Keeps each request waiting while the file `closed` is there.
GATE = '#!/bin/sh\nwhile [ -e "{0}/closed" ]; do touch "{0}/knocked"; sleep 0.05; done\n'


class Worker(Instance):
    def __init__(self, server, name, **env):
        super().__init__(server.folder.parent / name, server.env | {"TRIDENT_HOST_NAME": name} | env)
        self.name, self.log, self._frozen = name, self.folder / "worker.log", []
        self.env["TRIDENT_HOME"] = str(self.home)
        self.home.mkdir()
        shutil.copy(server.home / "secret_key", self.home)

    def start(self):
        with self.log.open("w") as log:
            self.server = subprocess.Popen([self.trident, "worker"], env=self.env, stdout=log, stderr=log)
        eventually(lambda: "is ready" in self.output or self.server.poll() is not None, lambda: self.output)
        assert self.server.poll() is None, self.output
        return self

    @property
    def key(self):
        return (self.home / "host").read_text()

    def attempts(self):
        return [Process(folder) for folder in self.home.glob("attempts/*[0-9]")]

    def die(self):
        """As when its machine loses power."""
        self.kill()
        for process in self.attempts():
            process.remove()

    def freeze(self):
        """Its agents go on, as when only its network is cut."""
        self._frozen = [psutil.Process(self.server.pid), *self.services()]
        for process in self._frozen:
            with suppress(psutil.NoSuchProcess):
                process.suspend()

    def thaw(self):
        while self._frozen:
            with suppress(psutil.NoSuchProcess):
                self._frozen.pop().resume()

    def close(self):
        self.thaw()
        if self.server:
            self.server.terminate()
            self.server.wait()
        for process in self.attempts():
            process.remove()


class Farm(ExitStack):
    def __init__(self, folder, places=0, timeout=6):
        """By default the server runs no agent, so all that its pages show has come from the workers."""
        super().__init__()
        self.folder, self.served = folder, folder / "served"
        env = {"TRIDENT_MAX_PARALLEL": str(places), "TRIDENT_HOST_TIMEOUT": str(timeout), "TRIDENT_HOST_NAME": "server"}
        self.server = Instance(folder / "server", env | {"TRIDENT_RATE_FACTOR": "100"}, on_postgresql=True)

    def __enter__(self):
        self.served.mkdir()
        hook = self.served / "gate"
        hook.write_text(GATE.format(self.served))
        hook.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        options = ["--listen=127.0.0.1", f"--port={self._port}", f"--base-path={self.served}", f"--access-hook={hook}"]
        command = ["git", "daemon", *options, "--export-all", "--enable=receive-pack", "--max-connections=0"]
        daemon = self.enter_context(subprocess.Popen(command, env=ENV, stderr=subprocess.DEVNULL))
        self.callback(daemon.terminate)
        self.callback(self.open_the_remote)
        self.enter_context(self.server)
        return self

    def worker(self, name, places=2, **env):
        worker = Worker(self.server, name, TRIDENT_MAX_PARALLEL=str(places), **env)
        self.callback(worker.close)
        return worker

    def origin(self, name="origin"):
        """A bare repository, and its URL."""
        bare = Repository.create(self.folder / f"{name}-work").clone(self.served / f"{name}.git", "--bare")
        return bare, f"git://127.0.0.1:{self._port}/{name}.git"

    def close_the_remote(self):
        (self.served / "knocked").unlink(missing_ok=True)
        (self.served / "closed").touch()

    def open_the_remote(self):
        (self.served / "closed").unlink(missing_ok=True)

    def hosts(self):
        return {each["name"]: each for each in self.server.api.get("/hosts").raise_for_status().json()["items"]}

    def until(self, name, **facts):
        eventually(lambda: facts.items() <= self.hosts()[name].items(), self.hosts)

    def await_mirrors(self):
        """Until every host can work on every project."""
        query = "SELECT projects, (SELECT count(*) FROM projects_project) FROM hosts_host WHERE NOT lost"
        eventually(lambda: all(len(json.loads(known)) == count for known, count in self.server.rows(query)), self.hosts)

    def story(self, run):
        """The role, host and state of each of a run's attempts."""
        return self.server.rows(
            "SELECT role, h.name, state FROM jobs_attempt a JOIN hosts_host h ON h.key = a.host "
            f"WHERE job_id = {run.id} ORDER BY a.id"
        )
