"""A file's rows. Old and new lines make one sequence, and a position in it never depends on what is shown."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from django.utils.safestring import SafeString

from reviewqueue.runs.diff.edits import Edit
from reviewqueue.runs.diff.files import File
from reviewqueue.runs.diff.markup import line_html
from reviewqueue.runs.diff.syntax import coloured
from reviewqueue.runs.diff.words import changed_in, partners

CONTEXT = 3
# Characters of a line that are shown at first, and on request.
WIDTH, FULL_WIDTH = 1000, 100_000


class Stretch(NamedTuple):
    """Lines of one kind. A side that lacks them has 0 for its first number."""

    positions: range
    old: int
    new: int
    edit: Edit | None


@dataclass
class Line:
    position: int
    old: int
    new: int
    text: str
    edit: Edit | None
    html: SafeString = field(default_factory=SafeString)
    # How many characters are not shown.
    cut: int = 0

    is_gap = False

    @property
    def kind(self) -> str:
        return "removed" if not self.new else "" if self.old else "added"

    @property
    def sign(self) -> str:
        return {"removed": "\N{MINUS SIGN}", "added": "+"}.get(self.kind, "")

    @property
    def is_unended(self) -> bool:
        return bool(self.edit) and not self.text.endswith("\n")


@dataclass
class Gap:
    """Unchanged lines that are folded."""

    positions: range

    is_gap = True


@dataclass
class Text:
    file: File
    old: Sequence[str]
    new: Sequence[str]

    def stretches(self) -> Iterator[Stretch]:
        position, old, new = 0, 1, 1
        end = Edit(range(len(self.old) + 1, 0), range(len(self.new) + 1, 0))
        for edit in [*self.file.edits, end]:
            same = (edit.new.start - new, old, new, None)
            for length, *rest in (
                same,
                (len(edit.old), edit.old.start, 0, edit),
                (len(edit.new), 0, edit.new.start, edit),
            ):
                if length:
                    yield Stretch(range(position, position + length), *rest)
                    position += length
            old, new = edit.old.stop, edit.new.stop

    def position_of(self, number: int, *, removed: bool) -> int | None:
        for stretch in self.stretches():
            first = stretch.old if removed else stretch.new
            if first and 0 <= number - first < len(stretch.positions):
                return stretch.positions[number - first]
        return None

    def lines(self, wanted: range) -> Iterator[Line]:
        for stretch in self.stretches():
            if stretch.positions.start >= wanted.stop:
                break
            yield from self._lines(stretch, _common(stretch.positions, wanted))

    def rows(self, start: int, pinned: Collection[int]) -> Iterator[Line | Gap]:
        """The changes from a position on, and the pinned positions, each with a few lines around it."""
        for stretch in self.stretches():
            if stretch.positions.stop <= start:
                continue
            for part, folded in [(stretch.positions, False)] if stretch.edit else self._parts(stretch, pinned):
                if rest := _common(part, range(start, part.stop)):
                    yield from [Gap(rest)] if folded else self._lines(stretch, rest)

    def _parts(self, unchanged: Stretch, pinned: Collection[int]) -> Iterator[tuple[range, bool]]:
        whole = unchanged.positions
        ends_the_file = (unchanged.old + len(whole), unchanged.new + len(whole)) == (
            len(self.old) + 1,
            len(self.new) + 1,
        )
        done, free = whole.start, whole.start + (CONTEXT if whole.start else 0)
        stops = [*sorted(pin for pin in pinned if pin in whole), whole.stop + (CONTEXT if ends_the_file else 0)]
        for stop in stops:
            # The button for a shorter gap would take more room than its lines.
            if len(gap := range(free, min(stop - CONTEXT, whole.stop))) >= CONTEXT:
                yield from [(range(done, gap.start), False), (gap, True)]
                done = gap.stop
            free = stop + 1 + CONTEXT
        yield range(done, whole.stop), False

    def _lines(self, stretch: Stretch, positions: range) -> Iterator[Line]:
        for position in positions:
            offset = position - stretch.positions.start
            old, new = stretch.old and stretch.old + offset, stretch.new and stretch.new + offset
            yield Line(position, old, new, self.new[new - 1] if new else self.old[old - 1], stretch.edit)

    def paint(self, rows: Sequence[Line | Gap], width: int = WIDTH) -> None:
        for _, run in groupby(rows, key=type):
            lines = [row for row in run if isinstance(row, Line)]
            old = coloured(self.file.old.path, self.old, [line.old for line in lines if not line.new])
            new = coloured(self.file.new.path, self.new, [line.new for line in lines if line.new])
            edits = {line.edit for line in lines if line.edit}
            became = dict(pair for edit in edits for pair in partners(edit, self.old, self.new))
            was = {after: before for before, after in became.items()}
            for line in lines:
                text = line.text.removesuffix("\n")
                if line.new:
                    pieces, other = new.get(line.new), self.old[was[line.new] - 1] if line.new in was else ""
                else:
                    pieces, other = old.get(line.old), self.new[became[line.old] - 1] if line.old in became else ""
                changed = changed_in(text, other.removesuffix("\n")) if other else []
                line.html, line.cut = line_html(pieces or [("", text[:width])], changed), max(len(text) - width, 0)


def _common(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
