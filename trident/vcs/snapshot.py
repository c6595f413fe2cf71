"""Committing what a room left in its slot. Only once the room has ended."""

import hashlib
import os
import stat
from dataclasses import dataclass

from trident.folders import open_up, remove
from trident.vcs.git import GitError, text
from trident.vcs.mirror import GITLINK, SigningError, object_format
from trident.vcs.slot import Slot


class SnapshotError(Exception):
    """The tree holds edits that a commit cannot keep. `saved` has the rest, if that much worked."""

    def __init__(self, message: str, saved: str = "", fault: str = "unsaved") -> None:
        super().__init__(message)
        self.saved, self.fault = saved, fault


@dataclass(frozen=True)
class Entry:
    """One path that differs from the parent."""

    old_mode: bytes
    mode: bytes
    old_id: bytes
    path: bytes


def snapshot(slot: Slot, parent: str, ref: str, message: str) -> str:
    """Commit the tree on `parent`, and keep it at `ref`. Returns `parent` if nothing changed."""
    slot.unlock()
    try:
        submodules = _stage(slot, forced(slot))
        tree, entries = _written(slot, parent)
        if nested := [entry.path for entry in entries if entry.mode == GITLINK]:
            # A tracked file has become a repository. Without its entry, staging takes it for any nested one.
            _update(slot, "--force-remove", nested)
            return snapshot(slot, parent, ref, message)
        if untouched := [entry for entry in entries if _is_untouched(slot, entry)]:
            rows = [b"%s %s\t%s\0" % (entry.mode, entry.old_id, entry.path) for entry in untouched]
            slot.git("update-index", "-z", "--index-info", stdin=b"".join(rows))
            tree, entries = _written(slot, parent)
        commit = _committed(slot, tree, parent, ref, message) if entries else parent
        slot.mirror.keep(ref, commit)
        _require_nothing_dropped(slot, submodules, commit, ref)
    except (GitError, OSError) as error:
        raise SnapshotError(f"The checkout could not be committed: {error}") from None
    return commit


def _committed(slot: Slot, tree: str, parent: str, ref: str, message: str) -> str:
    try:
        return slot.mirror.commit(tree, [parent], message)
    except SigningError as error:
        slot.mirror.keep(ref, slot.mirror.commit(tree, [parent], message, scratch=True))
        raise SnapshotError(str(error), fault="signing") from None


def _require_nothing_dropped(slot: Slot, submodules: list[bytes], commit: str, ref: str) -> None:
    if work := slot.room_git.work_left_behind():
        raise SnapshotError(f"Another commit is checked out, so the files are not the work. Run `git checkout {work}`.")
    if theirs := slot.room_git.abandoned_merge():
        raise SnapshotError(f"The merge was abandoned, which would undo other people's work. Run `git merge {theirs}`.")
    filled = slot.submodules()
    for number, path in enumerate(submodules):
        if _is_edited(*filled[path], f"{ref}-{number}") if path in filled else any(slot.place(path).iterdir()):
            raise SnapshotError(f"Changes inside the submodule {text(path)} cannot be committed. Undo them.", commit)
    if slot.room_git.has_stash():
        raise SnapshotError("Edits were left in `git stash`, which is not kept. Pop or drop them.", commit)


def _is_edited(pin: str, submodule: Slot, ref: str) -> bool:
    try:
        return snapshot(submodule, pin, ref, "Changes inside a submodule") != pin
    except SnapshotError:
        return True


def _stage(slot: Slot, ignored: set[bytes]) -> list[bytes]:
    """Stage every file, and return the paths of the submodules."""
    submodules, nested = slot.listing()
    while nested:
        # A nested repository would hide its files behind a gitlink.
        for path in nested:
            remove(slot.place(path) / ".git")
        submodules, found = slot.listing()
        if found == nested:
            raise GitError(f"{text(found[0])} is a repository inside the checkout.")
        nested = found
    gone = [path for path in submodules if slot.place(path).is_symlink() or not slot.place(path).is_dir()]
    submodules = [path for path in submodules if path not in gone]
    _update(slot, "--force-remove", gone)
    # Otherwise `add` starts git inside each one, under a config that the room wrote.
    _update(slot, "--skip-worktree", submodules)
    added = slot.git("add", "--all", allow=(0, 128))
    _update(slot, "--add", [path for path in ignored if _is_plain_file(slot, path)])
    _update(slot, "--no-skip-worktree", submodules)
    if b"Permission denied" in added.stderr:
        # An unreadable folder gets only a warning, and its edits are left out.
        open_up(slot.tree)
        return _stage(slot, ignored)
    if added.returncode:
        raise GitError(text(added.stderr).strip()[-2000:])
    return submodules


def forced(slot: Slot) -> set[bytes]:
    """The ignored files that the agent's own index holds, as after `git add --force`."""
    index = slot.room_git.file("index")
    if index is None or index.stat().st_mtime_ns == slot.index.stat().st_mtime_ns:
        return set()
    listed = slot.git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard", index=index, allow=(0, 128))
    return set(listed.stdout.split(b"\0")[:-1])


def _written(slot: Slot, parent: str) -> tuple[str, list[Entry]]:
    tree = text(slot.git("write-tree").stdout).strip()
    words = slot.mirror.run("diff-tree", "-r", "-z", parent, tree).stdout.split(b"\0")[:-1]
    rows = zip((facts[1:].split() for facts in words[::2]), words[1::2], strict=True)
    return tree, [Entry(facts[0], facts[1], facts[2], path) for facts, path in rows]


def _is_untouched(slot: Slot, entry: Entry) -> bool:
    """A file that was committed against its own `text` attribute looks changed whenever git reads it again."""
    if entry.mode != entry.old_mode or not _is_plain_file(slot, entry.path):
        return False
    with slot.place(entry.path).open("rb") as file:
        header = b"blob %d\0" % os.fstat(file.fileno()).st_size
        raw = hashlib.file_digest(file, lambda: hashlib.new(object_format(text(entry.old_id)), header))
    return raw.hexdigest().encode() == entry.old_id


def _is_plain_file(slot: Slot, path: bytes) -> bool:
    """And one that is reached through no link."""
    place = slot.tree.resolve() / os.fsdecode(path)
    return os.path.realpath(place) == str(place) and place.exists() and stat.S_ISREG(place.stat().st_mode)


def _update(slot: Slot, option: str, paths: list[bytes]) -> None:
    if paths:
        slot.git("update-index", "-z", option, "--stdin", stdin=b"\0".join(paths) + b"\0")
