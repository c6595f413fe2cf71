"""Paths that are chosen by patterns, as in .gitignore."""

from collections.abc import Iterable

from pathspec import GitIgnoreSpec


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._spec = GitIgnoreSpec.from_lines(lines)

    def cover(self, paths: Iterable[str]) -> bool:
        """Whether they choose any of these."""
        # pathspec's patterns do not reach across a line.
        return any(self._choose(path.replace("\n", " ")) for path in paths)

    def _choose(self, path: str) -> bool:
        """git lists a submodule or a link to a folder as a file, so what no pattern names is tried as a folder."""
        chosen = self._spec.check_file(path).include
        return self._spec.match_file(f"{path}/") if chosen is None else chosen
