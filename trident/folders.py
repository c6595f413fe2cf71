"""Cleaning up after a room, which may have left any permissions and any links."""

import os
import shutil
import stat
from pathlib import Path


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        open_up(path)
        shutil.rmtree(path)


def open_up(folder: Path, *, files: bool = True) -> None:
    """Give the owner back the right to read and change every folder beneath `folder`, and with `files` every file."""
    _allow(folder, stat.S_IRWXU)
    waiting = [str(folder)]
    while waiting:
        for entry in list(os.scandir(waiting.pop())):
            if entry.is_dir(follow_symlinks=False):
                _allow(entry.path, stat.S_IRWXU)
                waiting.append(entry.path)
            elif files and not entry.is_symlink():
                _allow(entry.path, stat.S_IRUSR | stat.S_IWUSR)


def _allow(path: str | Path, rights: int) -> None:
    if (mode := os.stat(path).st_mode) & rights != rights:
        os.chmod(path, mode | rights)
