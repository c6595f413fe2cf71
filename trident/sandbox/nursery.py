"""Starting supervisors. Each is a fork of one small Python, so that fifty of them share its memory."""

import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import IO

from trident.sandbox import supervisor

SERVE = "import sys; sys.path.append(sys.argv[1]); import supervisor; supervisor.serve()"


class Nursery:
    """The process that forks them. It ends when its owner does, and they do not."""

    def __init__(self) -> None:
        self.line, theirs = socket.socketpair()
        command = [sys.executable, "-S", "-I", "-c", SERVE, os.path.dirname(supervisor.__file__)]
        with theirs:
            self.process = subprocess.Popen(
                command, env={}, cwd="/", stdin=theirs.fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )


# By owner, since a fork of this process needs one of its own.
_nurseries: dict[int, Nursery] = {}
_lock = Lock()


def _own() -> Nursery:
    with _lock:
        if not (nursery := _nurseries.get(os.getpid())) or nursery.process.poll() is not None:
            nursery = _nurseries[os.getpid()] = Nursery()
        return nursery


def start_supervisor(
    folder: Path, lock: IO[bytes], argv: Sequence[str], env: Mapping[str, str], seconds: float, notice: Sequence[str]
) -> str:
    """Returns once the supervisor is detached and holds `lock`, or with what it said of its failure.

    The order goes straight to the new process, so the nursery never holds one room's secrets for the next to inherit.
    """
    raw = os.fsencode
    variables = {raw(name): raw(value) for name, value in env.items()}
    order = marshal.dumps((raw(folder), [*map(raw, argv)], variables, seconds, *map(raw, notice)))
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            socket.send_fds(_own().line, [b"."], [lock.fileno(), theirs.fileno()])
        ours.sendall(order)
        ours.shutdown(socket.SHUT_WR)
        with ours.makefile("rb") as reply:
            return reply.read().decode(errors="replace")
