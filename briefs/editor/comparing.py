"""Two texts, line by line."""

from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Postfix, Prefix

CONTEXT, MAX_LINES = 3, 5000


@dataclass(frozen=True)
class Row:
    """`kind` is added, removed, same or fold. `changed` is the part of the line that differs from its counterpart."""

    kind: str
    before: str
    changed: str = ""
    after: str = ""


def compare(old: str, new: str) -> list[Row]:
    olds, news = old.splitlines(), new.splitlines()
    if max(len(olds), len(news)) > MAX_LINES:
        # Matching lines takes time by the square of their number.
        return [Row("removed", old), Row("added", new)]
    rows: list[Row] = []
    done_old = done_new = 0
    for start_old, start_new, size in Indel.opcodes(olds, news).as_matching_blocks():
        rows += _replaced(olds[done_old:start_old], news[done_new:start_new])
        same = [Row("same", line) for line in olds[start_old : start_old + size]]
        if size > 2 * CONTEXT + 1:
            same[CONTEXT:-CONTEXT] = [Row("fold", f"{size - 2 * CONTEXT} lines are the same")]
        rows += same
        done_old, done_new = start_old + size, start_new + size
    return rows


def _replaced(olds: list[str], news: list[str]) -> Iterator[Row]:
    for kind, lines, others in (("removed", olds, news), ("added", news, olds)):
        if len(olds) == len(news):
            yield from (_marked(kind, line, other) for line, other in zip(lines, others, strict=True))
        else:
            yield from (Row(kind, line) for line in lines)


def _marked(kind: str, line: str, other: str) -> Row:
    start = Prefix.similarity(line, other)
    end = len(line) - Postfix.similarity(line[start:], other[start:])
    return Row(kind, line[:start], line[start:end], line[end:])
