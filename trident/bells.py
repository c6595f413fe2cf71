"""Doorbells: FIFOs that tell another process to look at the database now. A lost ring only delays it."""

import os
import select
from contextlib import suppress
from pathlib import Path

from django.conf import settings

TASKS = "tasks"
EVENTS = "events"


def path(name: str) -> Path:
    return settings.TRIDENT_HOME.bells / name


def ring(name: str) -> None:
    with suppress(OSError):  # No one listens, or they have unanswered rings already.
        pipe = os.open(path(name), os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, b".")
        finally:
            os.close(pipe)


class Bell:
    """The listening end. One process listens to each name."""

    def __init__(self, name: str) -> None:
        with suppress(FileExistsError):
            os.mkfifo(path(name), 0o600)
        # Open for writing too, or the pipe would read as closed between rings.
        self._pipe = os.open(path(name), os.O_RDWR | os.O_NONBLOCK)

    def fileno(self) -> int:
        return self._pipe

    def clear(self) -> None:
        with suppress(BlockingIOError):
            os.read(self._pipe, 65536)

    def wait(self, seconds: float) -> None:
        select.select([self], [], [], seconds)
        self.clear()

    def close(self) -> None:
        os.close(self._pipe)
