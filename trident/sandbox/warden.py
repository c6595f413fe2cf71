"""Ends a room that takes more than its caps. It needs neither privileges nor the database.

It does not count swap, memory in a file that has no name or in a file system that the room mounts itself, files that
are deleted but still open, or folders that the room has made unreadable.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from trident.sandbox import life
from trident.sandbox.caps import MB, Cap, Caps
from trident.sandbox.process import Process

LOOK_SECONDS = 0.5
# Files are counted when the disk has filled by enough to matter, and this often in case others freed as much.
RECOUNT_SECONDS = 120


class Files:
    """The size of what one room can write. Counting is slow, so it is done seldom, and by another process."""

    def __init__(self, folders: Sequence[str]) -> None:
        self._folders, self._due = folders, time.monotonic() + RECOUNT_SECONDS
        self._counting: subprocess.Popen[bytes] | None = None
        self._size = self._since = 0

    def exceed(self, cap: int, disk_grew_by: int) -> bool:
        self._since += disk_grew_by
        if self._counting and self._counting.poll() is not None:
            self._size = sum(int(line.split()[0]) for line in self._counting.communicate()[0].splitlines()) * 1024
            self._counting = None
        if not self._counting and (self._size <= cap < self._size + self._since or time.monotonic() > self._due):
            self._since, self._due = 0, time.monotonic() + RECOUNT_SECONDS
            command = ["du", "-skx", *self._folders]
            self._counting = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        return self._size > cap


class Warden:
    def __init__(self, attempts: Path, caps: Caps) -> None:
        self._attempts, self._caps = attempts, caps
        self._files: dict[Path, Files] = {}
        self._used = shutil.disk_usage(attempts).used

    def watch(self) -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            self._look()

    def _look(self) -> None:
        before, self._used = self._used, shutil.disk_usage(self._attempts).used
        # Agents' homes lie beside these, and nothing that a room can write may be read as its record.
        folders = (folder for folder in self._attempts.iterdir() if folder.name.isdecimal())
        rooms = {folder: room for folder in folders if (room := life.members(folder))}
        self._files = {folder: files for folder, files in self._files.items() if folder in rooms}
        for folder, room in rooms.items():
            with suppress(FileNotFoundError):  # It has just been collected.
                if cap := self._exceeded(folder, room, max(self._used - before, 0)):
                    Process(folder).stop(cap)

    def _exceeded(self, folder: Path, room: list[psutil.Process], disk_grew_by: int) -> Cap | None:
        if len(room) > self._caps.processes:
            return "processes"
        on_disk, in_memory = json.loads((folder / "writable").read_text())
        if _holds_more(room, self._caps.memory_mb * MB - sum(_stored(room[0], path) for path in in_memory)):
            return "memory"
        files = self._files.setdefault(folder, Files(on_disk))
        return "disk" if files.exceed(self._caps.disk_mb * MB, disk_grew_by) else None


def _holds_more(room: list[psutil.Process], cap: int) -> bool:
    """Resident sizes are quick to read but count shared pages many times, so they can only acquit."""
    resident = own = 0
    for process in room:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= cap:
        return False
    for process in room:
        with suppress(psutil.Error):
            own += _share(process)
    return own > cap


def _share(process: psutil.Process) -> int:
    try:
        sizes = process.memory_full_info()
    except psutil.AccessDenied:  # One that hides its pages is charged for all of them.
        return int(process.memory_info().rss)
    return int(sizes.pss if psutil.LINUX else sizes.uss)


def _stored(first: psutil.Process, path: str) -> int:
    seen = f"/proc/{first.pid}/root{path}"
    with suppress(OSError):
        # Until the room is built, this is still the host's folder.
        if os.stat(seen).st_dev != os.stat(path).st_dev:
            return shutil.disk_usage(seen).used
    return 0
