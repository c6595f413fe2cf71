"""A handle on one supervised attempt. All its state is in its folder, so any process can use it at any time."""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Literal, cast

from trident.sandbox import journal, life, supervisor
from trident.sandbox.caps import Cap
from trident.sandbox.journal import Hosts
from trident.sandbox.nursery import start_supervisor
from trident.sandbox.output import Output, StoredStream
from trident.sandbox.room import Launch

__all__ = ["Ending", "Hosts", "How", "Output", "Process", "State"]

State = Literal["new", "running", "ended"]
How = Literal["exited", "deadline", "silence", "looping", "budget", "stopped", "lost", "not_started"] | Cap

# Below this much quiet, the process table is not worth reading.
RECENT = 0.5


@dataclass(frozen=True)
class Ending:
    how: How
    code: int | None
    detail: str
    started: float | None
    ended: float


class Process:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.journal = self.folder / "journal"
        self._streams = StoredStream(self.folder, "stdout"), StoredStream(self.folder, "stderr")

    def start(self, launch: Launch, *, stdin: bytes, deadline: float, marker: Path, bell: Path) -> None:
        """Start the attempt, unless it is running or has run. `deadline` is in seconds from now."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.parent.mkdir(parents=True, exist_ok=True)
        notice = str(marker.absolute()), str(bell.absolute())
        if self._has("started"):
            return
        with (self.folder / "lock").open("ab") as lock:
            if not _take(lock, fcntl.LOCK_EX) or self._has("started") or self._has("exit"):
                return
            if how := supervisor.requested_stop(str(self.folder)):
                supervisor.record(str(self.folder), how, "")
            elif failure := self._launch(launch, stdin, lock, deadline, notice):
                supervisor.record(str(self.folder), "not_started", f"Cannot start the supervisor: {failure}")
            else:
                return
        supervisor.announce(*notice)

    def _launch(
        self, launch: Launch, stdin: bytes, lock: IO[bytes], deadline: float, notice: Sequence[str]
    ) -> str | None:
        (self.folder / "stdin").write_bytes(stdin)
        life.note_clock(self.folder)
        on_disk = [str(path.absolute()) for path in launch.on_disk]
        (self.folder / "writable").write_text(json.dumps([on_disk, launch.in_memory]))
        for name in supervisor.FIFOS:
            with suppress(FileExistsError):
                os.mkfifo(self.folder / f"{name}.fifo", 0o600)
        room = [launch.argv[0], *launch.supervised_options, *launch.argv[1:]]
        env = {**launch.env, "ROOM_REPORT_FD": str(supervisor.REPORT_FD)}
        try:
            failure = start_supervisor(self.folder, lock, room, env, deadline, notice)
        except (OSError, ValueError) as error:
            failure = str(error)
        return None if self._has("started") else failure or "it ended at once."

    def state(self) -> State:
        """Once this says "ended", no process of the room is alive."""
        if self._has("exit"):
            return "ended"
        if not self._has("started"):
            return "new"
        with (self.folder / "lock").open("rb") as lock:
            if not _take(lock, fcntl.LOCK_SH):
                return "running"
        # The supervisor may have finished since the first look.
        if not self._has("exit"):
            if not life.empty_room(self.folder, patience=1):
                return "running"
            supervisor.record(str(self.folder), "lost", self._log() or "The supervisor was killed.")
        return "ended"

    def ending(self) -> Ending:
        if (state := self.state()) != "ended":
            raise RuntimeError(f"The attempt in {self.folder} has no ending: it is {state}.")
        how, code, started, ended, detail = (self.folder / "exit").read_bytes().decode().split("\n", 4)
        return Ending(
            cast(How, how), int(code) if code else None, detail, float(started) if started else None, float(ended)
        )

    def stop(self, how: Literal["stopped", "silence", "looping", "budget"] | Cap = "stopped") -> None:
        """Ask for every process of the room to be killed. An attempt that is stopped before its start never runs."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link is made together with its content, and the first one wins.
        with suppress(FileExistsError):
            (self.folder / "stop").symlink_to(how)
        supervisor.ring(str(self.folder / "control.fifo"))

    def output(self) -> Output:
        return Output(*(stream.text() for stream in self._streams))

    def output_size(self) -> int:
        return sum(stream.extent()[0] for stream in self._streams)

    def quiet_for(self) -> float:
        """Seconds for which this process has seen no output, gateway traffic, processor use or child command."""
        if not self._has("started"):
            return 0.0
        signs = [stream.extent()[1] for stream in self._streams]
        signs += [path.stat().st_mtime for path in (self.folder / "started", self.journal) if path.exists()]
        quiet = time.monotonic() - _first_seen(self.folder, *signs)
        if quiet > RECENT and life.at_work(self.folder):
            os.utime(self.folder / "started")
            return 0.0
        return max(quiet, 0.0)

    def hosts(self) -> Hosts:
        return journal.hosts(self.journal)

    def remove(self) -> None:
        """Delete the folder. A room that is still running is killed first, since nothing could reach it later."""
        if self.state() == "running":
            self.stop()
            give_up = time.monotonic() + 5
            while self.state() == "running" and time.monotonic() < give_up:
                time.sleep(0.005)
        # The gateway may still touch the journal, by its old path.
        doomed = self.folder.with_name(f".{self.folder.name}.removed")
        with suppress(FileNotFoundError):
            shutil.rmtree(doomed, ignore_errors=True)
            shutil.rmtree(self.folder.rename(doomed), ignore_errors=True)

    def _has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def _log(self) -> str:
        return supervisor.read(str(self.folder / "log")).strip()


@lru_cache(maxsize=10_000)
def _first_seen(folder: Path, *signs: float) -> float:
    """Their own times will not do: a clock that is set, or a laptop that wakes, would make every room silent."""
    return time.monotonic()


def _take(lock: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
