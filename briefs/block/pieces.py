"""Cuts a file into the text of each of its briefs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from briefs.block.bundles import separated
from briefs.block.lines import split, with_plain_line_ends
from briefs.block.parser import check, check_and_locate
from briefs.block.report import Report


@dataclass(frozen=True)
class Piece:
    """`line` is where it starts in the file. `report` is of its text alone."""

    line: int
    text: str
    report: Report


def pieces(text: str) -> Iterator[Piece]:
    """All of the text is in one piece or another, also where it is no brief."""
    text = with_plain_line_ends(text.removeprefix("\ufeff"))
    written = text.split("\n")
    for part in separated(split(text)[0]):
        if filled := [line.number for line in part if line.text]:
            yield from _pieces(written[filled[0] - 1 : filled[-1]], filled[0])


def _pieces(lines: list[str], first: int) -> Iterator[Piece]:
    whole = "\n".join(lines)
    together, starts = check_and_locate(whole)
    if len(starts) < 2:
        yield Piece(first, whole, together)
        return
    invalid = {problem.brief for problem in together.errors}
    for index, (start, end) in enumerate(pairwise([1, *starts[1:], len(lines) + 1])):
        text = "\n".join(lines[start - 1 : end - 1]).rstrip().removesuffix("\n\n---")
        report = check(text)
        # Alone it can read otherwise, as with half of a code fence that enclosed them all.
        if index not in invalid and not (report.ok and report.briefs == [together.briefs[index]]):
            text = together.briefs[index].as_text()
            report = check(text)
        yield Piece(first + start - 1, text, report)
