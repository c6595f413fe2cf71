"""The .git that a room gets. It is disposable, and no git on the host ever runs in it or reads its config."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from trident.folders import remove
from trident.vcs.mirror import EMAIL, NAME, Mirror, object_format

CONFIG = f"""\
[core]
	repositoryFormatVersion = 1
	checkStat = minimal
	quotePath = false
[gc]
	auto = 0
[filter "lfs"]
	process = git-lfs filter-process --skip
[user]
	name = {NAME}
	email = {EMAIL}
[extensions]
	objectFormat = {{format}}
"""
MAX_REFLOG = 2**20
# Unlike MERGE_HEAD, git leaves this file alone.
MERGE_BEGUN = "MERGE_BEGUN"


@dataclass(frozen=True)
class RoomGit:
    path: Path

    def lay(self, mirror: Mirror, commit: str, refs: bytes, objects: str, index: Path, excludes: Path) -> None:
        """`refs` are lines of a packed-refs file. The room sees the mirror's objects at `objects`."""
        remove(self.path)
        for name in ("objects/info", "refs", "info"):
            (self.path / name).mkdir(parents=True)
        (self.path / "packed-refs").write_bytes(refs)
        (self.path / "HEAD").write_text(f"{commit}\n")
        (self.path / "objects/info/alternates").write_text(f"{objects}\n")
        (self.path / "config").write_text(CONFIG.format(format=object_format(commit)))
        shutil.copyfile(excludes, self.path / "info/exclude")
        shutil.copy2(index, self.path / "index")
        if (mirror.path / "shallow").exists():
            shutil.copyfile(mirror.path / "shallow", self.path / "shallow")

    def begin_merge(self, ours: str, theirs: str) -> None:
        files = {"HEAD": ours, "ORIG_HEAD": ours, "MERGE_HEAD": theirs, "MERGE_MSG": "Merge", MERGE_BEGUN: theirs}
        for name, content in files.items():
            (self.path / name).write_text(f"{content}\n")

    def abandoned_merge(self) -> str:
        """The other side of the merge that the room began in, if it was aborted. The files would undo that side."""
        begun, reflog = self.file(MERGE_BEGUN), self.file("logs/HEAD")
        if begun is None or self.file("MERGE_HEAD"):
            return ""
        with begun.open(errors="replace") as file:
            theirs = file.read(64).strip()
        moves = reflog.read_text(errors="replace") if reflog and reflog.stat().st_size <= MAX_REFLOG else ""
        return "" if "\tcommit (merge)" in moves or "\tmerge " in moves else theirs

    def has_stash(self) -> bool:
        return any(os.path.lexists(self.path / name) for name in ("refs/stash", "logs/refs/stash"))

    def work_left_behind(self) -> str:
        """The commit with the agent's work, if it has since checked out another, whose files are not that work."""
        reflog = self.file("logs/HEAD")
        if reflog is None or reflog.stat().st_size > MAX_REFLOG:
            return ""
        moves = [line.split(" ", 2) for line in reflog.read_text(errors="replace").split("\n") if line.count(" ") > 1]
        work = at = moves[0][0] if moves else ""
        for before, at, rest in moves:
            if before == work and "\tcheckout: " not in rest:
                work = at
        return work[:64] if at != work else ""

    def file(self, name: str) -> Path | None:
        """Only a plain file that is really there: a room can leave a link or a pipe under any name."""
        path = self.path / name
        return path if path.is_file() and path.resolve() == self.path.parent.resolve() / ".git" / name else None
