"""A finding's file and line, checked against the commit."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from trident.agents.schemas import Finding
from trident.sandbox.room import ROOM_TREE
from trident.vcs.mirror import Mirror

NOTE = "note"


@dataclass(frozen=True)
class Sighting:
    """One reviewer's account of one problem."""

    reviewer: str
    vendor: str
    kind: str
    text: str
    file: str = ""
    line: int | None = None
    # The place that the reviewer named, if the commit has no such file or line.
    miscited: str = ""
    # The id of the earlier finding that the reviewer says this is.
    repeats: str = ""
    # For an objection that is a ruling: the fix's id, "scope" or "tests".
    about: str = ""

    @classmethod
    def of(cls, finding: Finding, reviewer: str, vendor: str) -> "Sighting":
        said = (finding.kind, finding.text, finding.file or "", finding.line)
        return cls(reviewer, vendor, *said, repeats=finding.repeats or "")

    @property
    def blocks(self) -> bool:
        return self.kind != NOTE


def place_of(file: str, line: int | None) -> str:
    return f"{file}:{line}" if file and line else file


def placed(mirror: Mirror, commit: str, sightings: Sequence[Sighting]) -> list[Sighting]:
    """Each keeps only as much of its place as the commit has. A wrong place is no reason to lose the finding."""
    paths = {each.file: _from_the_root(each.file) for each in sightings if each.file}
    files = mirror.read(commit, set(paths.values())) if paths else {}
    lengths = {path: len(content.removesuffix(b"\n").split(b"\n")) for path, content in files.items()}

    def checked(sighting: Sighting) -> Sighting:
        path = paths.get(sighting.file, "")
        if path in lengths and (sighting.line or 1) <= lengths[path]:
            return replace(sighting, file=path)
        cited = place_of(path, sighting.line)
        return replace(sighting, file=path if path in lengths else "", line=None, miscited=cited)

    return [checked(each) for each in sightings]


def _from_the_root(path: str) -> str:
    return posixpath.normpath(path.strip()).removeprefix(f"{ROOM_TREE}/")
