"""A diff as files of numbered lines, cut to a size that a page can hold."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from unidiff.patch import Hunk, Line, PatchSet

from trident.vcs.git import text

MAX_FILES = 1000
# On the page of the whole diff, and on the page of one file.
MAX_LINES = 3000
MAX_FILE_LINES = 20_000
MAX_CHARACTERS = 2_000_000


@dataclass
class File:
    """One section of git's patch. unidiff reads only its hunks, because it misreads some names."""

    number: int
    header: str
    body: str
    # How many rows the page has room for.
    room: int = 0

    def _says(self, label: str) -> str:
        found = re.search(rf"^{label} (.*)", self.header, re.MULTILINE)
        return found[1] if found else ""

    @property
    def path(self) -> str:
        if renamed := self._says("rename to"):
            return _unquoted(renamed)
        both = self.header.partition("\n")[0]  # The same name twice, after a/ and after b/.
        return _unquoted(both[: len(both) // 2]).removeprefix("a/")

    @property
    def old_path(self) -> str:
        return _unquoted(self._says("rename from"))

    @property
    def is_new(self) -> bool:
        return bool(self._says("new file mode"))

    @property
    def is_deleted(self) -> bool:
        return bool(self._says("deleted file mode"))

    @property
    def is_binary(self) -> bool:
        return bool(self._says("Binary files"))

    @property
    def mode(self) -> str:
        """Only if the change gives the file a mode worth a remark."""
        created = self._says("new file mode")
        return self._says("new mode") or (created if created != "100644" else "")

    @property
    def added(self) -> int:
        return self.body.count("\n+")

    @property
    def removed(self) -> int:
        return self.body.count("\n-")

    @cached_property
    def length(self) -> int:
        return self.body.count("\n")

    @property
    def left_out(self) -> int:
        return self.length - self.room

    @property
    def rows(self) -> list[Hunk | Line]:
        """Each hunk's heading, then its lines."""
        hunks = PatchSet(f"--- a\n+++ b\n{self.body}")[0] if self.room else []
        return list(islice(chain.from_iterable([hunk, *hunk] for hunk in hunks), self.room))


@dataclass(frozen=True)
class Diff:
    files: list[File]
    total: int
    is_one_file: bool

    @property
    def unlisted(self) -> int:
        return 0 if self.is_one_file else self.total - len(self.files)


def read_diff(patch: str, only: int = 0) -> Diff:
    """A file that does not fit is listed without its lines. `only` picks one file, counted from 1."""
    sections = re.split(r"^diff --git ", patch, flags=re.MULTILINE)[1:]
    is_one_file = 1 <= only <= len(sections)
    numbers = [only] if is_one_file else range(1, min(len(sections), MAX_FILES) + 1)
    files, lines, characters = [], MAX_LINES, MAX_CHARACTERS
    for number in numbers:
        header, mark, hunks = sections[number - 1].partition("\n@@ ")
        file = File(number, header, mark[1:] + hunks)
        if is_one_file:
            file.room = min(file.body.count("\n", 0, MAX_CHARACTERS), MAX_FILE_LINES)
        elif file.length <= lines and len(file.body) <= characters:
            file.room = file.length
            lines, characters = lines - file.length, characters - len(file.body)
        files.append(file)
    return Diff(files, len(sections), is_one_file)


def _unquoted(name: str) -> str:
    """git quotes the bytes of an odd name with C's escapes, which are Python's too."""
    if not name.startswith('"'):
        return name
    return text(ast.literal_eval("b" + name.encode().decode("ascii", "backslashreplace")))
