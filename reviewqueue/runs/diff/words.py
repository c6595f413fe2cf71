"""Which words of a line have changed."""

import re
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel

from reviewqueue.runs.diff.edits import Edit

WORD = re.compile(r"\w+|\s+|.")
ALIKE = 0.55
MAX_WIDTH = 5000
# The lines of a larger edit are paired by position alone.
MAX_SEARCHED = 40


def partners(edit: Edit, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The numbers of each removed line and of the added line that may be its new form."""
    if len(edit.old) == len(edit.new) or max(len(edit.old), len(edit.new)) > MAX_SEARCHED:
        return list(zip(edit.old, edit.new, strict=False))
    pairs, free = [], edit.new
    for number in edit.old:
        likeness = {other: _likeness(old[number - 1], new[other - 1]) for other in free}
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= ALIKE:
            pairs.append((number, best))
            free = range(best + 1, free.stop)
    return pairs


def _likeness(one: str, other: str) -> float:
    return Indel.normalized_similarity(one.strip(), other.strip()) if len(one) + len(other) < 2 * MAX_WIDTH else 0


def changed_in(line: str, other: str) -> list[range]:
    """The stretches of `line` that `other` lacks. Between lines with little in common, none is marked."""
    if _likeness(line, other) < ALIKE:
        return []
    words = WORD.findall(line)
    offsets = [0, *accumulate(map(len, words))]
    stretches: list[range] = []
    for step in Indel.opcodes(words, WORD.findall(other)):
        if step.tag == "delete":
            start = offsets[step.src_start]
            if stretches and start - stretches[-1].stop <= 1:
                start = stretches.pop().start
            stretches.append(range(start, offsets[step.src_end]))
    return stretches
