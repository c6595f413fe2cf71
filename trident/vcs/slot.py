"""A work tree for rooms, with its index kept outside it.

The tree's own .git is disposable, and no git on the host ever reads it: only the files that a room leaves count.
Never run `status` or `diff` against a slot, because both start git inside nested repositories, under their config.
"""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from trident.folders import open_up, remove
from trident.vcs.git import GitError, text
from trident.vcs.mirror import EMAIL, NAME, Mirror, object_format

# Never committed as new files, even in a repository with no .gitignore.
JUNK = b"""\
__pycache__/
*.pyc
node_modules/
.venv/
*.egg-info/
.pytest_cache/
.mypy_cache/
.ruff_cache/
.tox/
.coverage
"""

ROOM_CONFIG = f"""\
[core]
	repositoryFormatVersion = 1
	checkStat = minimal
	quotePath = false
[gc]
	auto = 0
[user]
	name = {NAME}
	email = {EMAIL}
[extensions]
	objectFormat = {{format}}
"""

GITLINK = b"160000"


class SnapshotError(Exception):
    """The tree holds edits that a commit cannot keep. `saved` has the rest, if that much worked."""

    def __init__(self, message: str, saved: str = "") -> None:
        super().__init__(message)
        self.saved = saved


@dataclass(frozen=True)
class Slot:
    path: Path
    mirror: Mirror

    @property
    def tree(self) -> Path:
        return self.path / "tree"

    @property
    def home(self) -> Path:
        """The room's home for set-up and the commands that follow it."""
        return self.path / "home"

    def clear(self, commit: str) -> None:
        """Make the tree exactly `commit`, with nothing left of earlier use."""
        remove(self.home)
        self.home.mkdir(parents=True)
        self._excludes.write_bytes(JUNK)
        if self._index.exists():
            try:
                self.reset(commit)
                self._git("clean", "-ffdxq")
                for submodule in self._listing()[0] if (self.tree / ".gitmodules").exists() else []:
                    remove(self._place(submodule))
                    self._place(submodule).mkdir()
                return
            except (GitError, OSError):
                self._index.unlink()  # Whatever the last room did to the tree, starting from nothing undoes it.
        remove(self.tree)
        self.tree.mkdir()
        self.reset(commit)

    def reset(self, commit: str) -> None:
        """Put the tracked files at `commit`, and keep what set-up installed."""
        self._unlock()
        self._git("read-tree", "--reset", "-u", commit)

    def lay_git_folder(self, commit: str, branches: dict[str, str], objects: str) -> None:
        """A new .git for the room, which sees the mirror's objects at `objects`."""
        folder = self.tree / ".git"
        remove(folder)
        for name in ("objects/info", "refs", "info"):
            (folder / name).mkdir(parents=True)
        heads = "".join(f"{tip} refs/heads/{name}\n" for name, tip in branches.items())
        (folder / "packed-refs").write_bytes(heads.encode() + self.mirror.tags())
        (folder / "HEAD").write_text(f"{commit}\n")
        (folder / "objects/info/alternates").write_text(f"{objects}\n")
        (folder / "config").write_text(ROOM_CONFIG.format(format=object_format(commit)))
        shutil.copyfile(self._excludes, folder / "info/exclude")
        shutil.copy2(self._index, folder / "index")
        if (self.mirror.path / "shallow").exists():
            shutil.copyfile(self.mirror.path / "shallow", folder / "shallow")

    def ignore_untracked(self) -> None:
        """What set-up has just made is not the agent's work, whether or not the repository ignores it."""
        self._unlock()
        listed = self._git("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
        paths = [path for path in listed.stdout.split(b"\0")[:-1] if b"\n" not in path]
        with self._excludes.open("ab") as excludes:
            excludes.writelines(b"/" + re.sub(rb"([\\*?\[ ])", rb"\\\1", path) + b"\n" for path in paths)

    def snapshot(self, parent: str, ref: str, message: str) -> str:
        """Commit the tree on `parent`, once its room has ended. Returns `parent` if nothing changed."""
        self._unlock()
        try:
            submodules = self._stage()
            tree = text(self._git("write-tree").stdout).strip()
            changed = self.mirror.run("diff-tree", "-r", "-z", parent, tree).stdout.split(b"\0")[:-1]
            entries = list(zip(changed[::2], changed[1::2], strict=True))
            if nested := [path for modes, path in entries if modes.split()[1] == GITLINK]:
                # Put the entries back, or the next snapshot would take these folders for submodules.
                self._git("update-index", "-z", "--force-remove", "--stdin", stdin=b"\0".join(nested))
                return self.snapshot(parent, ref, message)
            commit = self.mirror.commit(tree, [parent], message) if entries else parent
            self.mirror.keep(ref, commit)
        except (GitError, OSError) as error:
            raise SnapshotError(f"The checkout could not be committed: {error}") from None
        if edited := [text(path) for path in submodules if self._has_files(path)]:
            raise SnapshotError(f"Files inside the submodule {edited[0]} cannot be committed. Remove them.", commit)
        if any(os.path.lexists(self.tree / ".git" / name) for name in ("refs/stash", "logs/refs/stash")):
            raise SnapshotError("Edits were left in `git stash`, which is not kept. Pop or drop them.", commit)
        return commit

    def _stage(self) -> list[bytes]:
        """Stage every file, and return the paths of the submodules."""
        submodules, nested = self._listing()
        while nested:
            # A nested repository would hide its files behind a gitlink.
            for path in nested:
                remove(self._place(path) / ".git")
            submodules, found = self._listing()
            if found == nested:
                raise GitError(f"{text(found[0])} is a repository inside the checkout.")
            nested = found
        if submodules:
            # Otherwise `add` starts git inside each one, under a config that the room wrote.
            self._git("update-index", "-z", "--skip-worktree", "--stdin", stdin=b"\0".join(submodules))
        added = self._git("add", "--all", allow=(0, 128))
        if b"Permission denied" in added.stderr:
            # An unreadable folder gets only a warning, and its edits are left out.
            open_up(self.tree)
            return self._stage()
        if added.returncode:
            raise GitError(text(added.stderr).strip()[-2000:])
        return submodules

    def _listing(self) -> tuple[list[bytes], list[bytes]]:
        """The submodules in the index, and the untracked repositories in the tree."""
        rows = self._git("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard").stdout.split(b"\0")[:-1]
        submodules = [row.split(b"\t", 1)[1] for row in rows if row[:1] != b"?" and row[2:8] == GITLINK]
        return submodules, [row[2:] for row in rows if row[:1] == b"?" and row.endswith(b"/")]

    def _has_files(self, path: bytes) -> bool:
        place = self._place(path)
        return not place.is_symlink() and place.is_dir() and any(place.iterdir())

    def _place(self, path: bytes) -> Path:
        return self.tree / os.fsdecode(path)

    def _unlock(self) -> None:
        """A slot has one user at a time, so a lock here is from a git that was killed."""
        self._index.with_suffix(".lock").unlink(missing_ok=True)

    def _git(
        self, *arguments: str, stdin: bytes | None = None, allow: tuple[int, ...] = (0,)
    ) -> CompletedProcess[bytes]:
        options = ("--work-tree", self.tree, "-c", f"core.excludesFile={self._excludes}")
        env = {"GIT_INDEX_FILE": str(self._index)}
        return self.mirror.run(*options, *arguments, env=env, cwd=self.tree, stdin=stdin, allow=allow)

    @property
    def _index(self) -> Path:
        return self.path / "index"

    @property
    def _excludes(self) -> Path:
        return self.path / "excludes"
