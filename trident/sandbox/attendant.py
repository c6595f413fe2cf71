"""Runs in a room that has services: it starts them, waits until they are ready, and then becomes the command.

The room has none of Trident's packages, so this uses only the standard library.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NoReturn

PROBE_EVERY = 0.05
LOG_TAIL = 8000
# The server runs in the background, so the relay adopts it and it is never taken for a child of the command.
DETACH = '(bash -e -o pipefail -c "$1"; echo $? >"$SERVICE_DIR.status") &'


class Started:
    def __init__(self, server: dict[str, Any], parent: Path) -> None:
        self.server, self.folder = server, parent / server["name"]
        self.log, self.status = self.folder.with_suffix(".log"), self.folder.with_suffix(".status")
        self.env = {**os.environ, "SERVICE_DIR": str(self.folder), "PORT": str(server["port"] or "")}
        self.probe_said = b""
        self.folder.mkdir(mode=0o700)
        with self.log.open("ab") as log:
            argv = ["bash", "-c", DETACH, "bash", server["command"]]
            subprocess.run(argv, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0)

    def problem(self) -> str | None:
        """Wait until it is ready. Status 0 may be a server that has put itself in the background."""
        give_up = time.monotonic() + self.server["timeout"]
        while (left := give_up - time.monotonic()) > 0:
            if self._answers(left):
                return None
            if self.status.exists() and (status := self.status.read_text().strip()) not in ("", "0"):
                return f"ended with status {status} before it was ready"
            time.sleep(PROBE_EVERY)
        return f"was not ready after {self.server['timeout']} seconds"

    def _answers(self, patience: float) -> bool:
        try:
            if not self.server["ready"]:
                socket.create_connection(("localhost", self.server["port"]), patience).close()
                return True
            with tempfile.TemporaryFile() as said:
                argv = ["bash", "-e", "-o", "pipefail", "-c", self.server["ready"]]
                code = subprocess.call(
                    argv, env=self.env, stdin=subprocess.DEVNULL, stdout=said, stderr=said, timeout=patience
                )
                said.seek(0)
                self.probe_said = said.read(LOG_TAIL)
        except (OSError, subprocess.TimeoutExpired):
            return False
        return code == 0


def fail(reports: int, cause: str, log: bytes = b"") -> NoReturn:
    sys.stderr.buffer.write(log + f"{cause}\n".encode())
    if reports:
        os.write(reports, f"\nfailed {cause}\n".encode())
    sys.exit(127)


def main(argv: list[str]) -> None:
    servers, reports = json.loads(os.environ.pop("ROOM_SERVERS")), int(os.environ.pop("ROOM_REPORT_FD", 0))
    if reports:
        os.set_inheritable(reports, False)
    parent = Path(tempfile.gettempdir(), "services")
    parent.mkdir()
    # One after another, since a service may need those before it.
    for server in servers:
        started = Started(server, parent)
        if problem := started.problem():
            log = started.log.read_bytes()[-LOG_TAIL:] + started.probe_said
            fail(reports, f"The service “{server['name']}” {problem}.", log)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        fail(reports, f"Cannot run {argv[0][:500]!r} in the sandbox: {error.strerror}.")


if __name__ == "__main__":
    main(sys.argv[1:])
