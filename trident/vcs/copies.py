"""Putting files back as a copy has them, touching only those that were changed since."""

import os
import shutil
import stat
from pathlib import Path

from trident.folders import remove

# A file's inode and change time, which no room can set; or a folder's mode and entries.
Seal = tuple[int, int] | tuple[int, dict[str, "Seal"]]


def copy(source: str, target: str) -> Seal:
    """Returns the seal of `source`."""
    facts = os.lstat(source)
    if not stat.S_ISDIR(facts.st_mode):
        if not (stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode)):
            raise OSError(f"{source} is neither a file nor a link.")
        shutil.copy2(source, target, follow_symlinks=False)
        return facts.st_ino, facts.st_ctime_ns
    os.mkdir(target)
    return facts.st_mode, {name: copy(f"{source}/{name}", f"{target}/{name}") for name in os.listdir(source)}


def mend(live: str, kept: str, seal: Seal) -> Seal:
    """Make `live` as it was when `kept` was copied from it. Returns its new seal."""
    try:
        facts = os.lstat(live)
    except FileNotFoundError:
        facts = None
    mode, entries = seal
    if not isinstance(entries, dict):
        if facts is None or (facts.st_ino, facts.st_ctime_ns) != seal:
            remove(Path(live))
            shutil.copy2(kept, live, follow_symlinks=False)
            facts = os.lstat(live)
        return facts.st_ino, facts.st_ctime_ns
    if facts is None or not stat.S_ISDIR(facts.st_mode):
        remove(Path(live))
        os.mkdir(live)
    for name in set(os.listdir(live)).difference(entries):
        remove(Path(live, name))
    mended = {name: mend(f"{live}/{name}", f"{kept}/{name}", each) for name, each in entries.items()}
    if facts is None or facts.st_mode != mode:
        os.chmod(live, stat.S_IMODE(mode))
    return mode, mended
