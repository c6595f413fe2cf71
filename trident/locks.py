"""Locks between the processes of one host. The kernel frees them when their holder dies, so none goes stale."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Without `wait`, raises BlockingIOError when another holder has it."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


@contextmanager
def locked_soon(path: Path, seconds: float, *, at_least: float = 0.05) -> Iterator[int]:
    """Waits only while the present holder has had the lock for less than `seconds`, then raises BlockingIOError."""
    with path.open("ab") as file:
        # The file's time is when the lock was last taken, but a holder needs a moment to set it.
        earliest = time.time() + at_least
        while not _take(file):
            if time.time() > max(earliest, path.stat().st_mtime + seconds):
                raise BlockingIOError(f"{path} is locked.")
            time.sleep(0.002)
        path.touch()
        yield file.fileno()


def _take(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_locked(path: Path) -> bool:
    with path.open("ab") as file:
        return not _take(file)
