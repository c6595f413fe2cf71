"""The parent of a room that may have no process namespace: it ends whatever the command left running.

A process is the room's if it is in the room's session, has the room's mark in its environment, or was ever seen to
descend from one that is.
"""

import fcntl
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from trident.folders import remove

MARK = "TRIDENT_ROOM"
LOOK_EVERY = 0.5


def members(mark: str, session: int | None, known: set[psutil.Process]) -> set[psutil.Process]:
    """Those that are alive."""
    found, parents = set(), {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.status() != psutil.STATUS_ZOMBIE:
                parents[process] = process.ppid()
                if process in known or os.getsid(process.pid) == session or process.environ().get(MARK) == mark:
                    found.add(process)
    while True:
        pids = {process.pid for process in found}
        if not (children := {process for process, parent in parents.items() if parent in pids} - found):
            return found
        found |= children


def empty(mark: str, scratch: str, session: int | None, known: set[psutil.Process]) -> None:
    while known := members(mark, session, known):
        for process in known:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.005)
    with suppress(FileNotFoundError):  # Two may find at once that a room is lost.
        remove(Path(scratch))


def main(mark: str, tree: str, scratch: str, gateway: str, *argv: str) -> int:
    supervisor, info = os.getppid(), int(os.environ.get("ROOM_INFO_FD", 0))
    passed = [int(os.environ["ROOM_REPORT_FD"])] if "ROOM_REPORT_FD" in os.environ else []
    # With a namespace, the room's first process is bubblewrap's child, and only bubblewrap knows its number.
    has_namespace = Path(argv[0]).name == "bwrap"
    os.mkdir(scratch, 0o700)
    Path(scratch, "tmp").mkdir()
    Path(scratch, "gateway").symlink_to(gateway)
    if info:
        # Held until the room is empty, for whoever finds that the supervisor has gone.
        fcntl.flock(info, fcntl.LOCK_EX)
        Path("kept").write_text(f"{mark} {scratch}")
        if has_namespace:
            argv, passed = (argv[0], "--info-fd", str(info), *argv[1:]), [*passed, info]
    room = subprocess.Popen(argv, cwd=tree, pass_fds=passed, start_new_session=True)
    known: set[psutil.Process] = set()
    try:
        if info and not has_namespace:
            os.write(info, b'{"child-pid": %d,' % room.pid)
        while room.poll() is None and os.getppid() == supervisor:
            with suppress(subprocess.TimeoutExpired):
                room.wait(LOOK_EVERY)
            if room.returncode is None and not has_namespace:
                known = {*filter(psutil.Process.is_running, known), *psutil.Process(room.pid).children(recursive=True)}
    finally:
        empty(mark, scratch, room.pid, known)
    code = room.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
