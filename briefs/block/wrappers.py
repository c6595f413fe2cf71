"""Takes off what carried a brief here: indentation, mail quoting, chat stamps, a table or a code fence."""

import re
from collections.abc import Callable
from itertools import groupby

from briefs.block.labels import Label, find
from briefs.block.lines import Line, fences, marked
from briefs.block.wording import wording

_QUOTE = re.compile(r" {0,8}(?:> ?)+")
_STAMP = re.compile(
    r"(?:\[[\d:/., -]{4,24}(?:[AP]M)?\]|[\d/., ]{0,12}\d\d?:\d\d(?: ?[AP]M)?(?: -)?) (?:<[^<>]{1,40}>|[^:]{1,40}:) ",
    re.IGNORECASE,
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_DIVIDER = re.compile(r"[-:| ]+$")


def unwrapped(lines: list[Line]) -> tuple[list[Line], list[Label]]:
    """The lines and their labels. A wrapper comes off only if that shows more of a block than there is without."""
    best = _read(lines)
    for unwrap in _UNWRAPPERS:
        if _parts(best[1]) == 5:
            break
        if (bare := unwrap(lines)) != lines and _parts((reading := _read(bare))[1]) > max(_parts(best[1]), 2):
            lines, best = bare, reading
    return best


def cells(line: Line) -> list[str]:
    """The cells of a table's row; none for any other line."""
    text = line.text.strip()
    if line.code or not text.startswith("|"):
        return []
    return [cell.strip() for cell in _CELL_EDGE.split(text[1:].removesuffix("|"))]


def is_divider(line: Line) -> bool:
    return "|" in line.text and bool(_DIVIDER.match(line.text))


def _parts(labels: list[Label]) -> int:
    """How many parts have a label on a line that starts with one."""
    led = {label.index for label in labels if not label.weak}
    return len({label.part for label in labels if label.index in led})


def _read(bare: list[Line]) -> tuple[list[Line], list[Label]]:
    lines = marked(bare)
    labels = find(lines)
    if _parts(labels) >= 3:
        return lines, labels
    parts = set()
    for indent, part in sorted((lines[label.index].indent, label.part) for label in labels):
        parts.add(part)
        if len(parts) == 3 and indent:
            lines = marked([_outdented(line, indent) for line in bare])
            return lines, find(lines)
    return lines, labels


def _outdented(line: Line, columns: int) -> Line:
    return line.saying(" " * (line.indent - columns) + line.text.lstrip())


def _unquoted(lines: list[Line]) -> list[Line]:
    # Quoting deeper than the labels' own is the writer's, as in a quoted spec.
    quoted = [(line, quote) for line in lines if (quote := _QUOTE.match(line.text))]
    labels = find([line.saying(line.text[quote.end() :]) for line, quote in quoted])
    depth = min((quoted[label.index][1][0].count(">") for label in labels), default=1)
    prefix = re.compile(rf"^ {{0,8}}(?:> ?){{1,{depth}}}")
    return [line.saying(prefix.sub("", line.text)) for line in lines] if quoted else lines


def _unstamped(lines: list[Line]) -> list[Line]:
    return [line.saying(line.text[stamp.end() :]) if (stamp := _STAMP.match(line.text)) else line for line in lines]


def _unfenced(lines: list[Line]) -> list[Line]:
    lines = list(lines)
    for start, end in fences(lines):
        if len({label.part for label in find(lines[start + 1 : end + 1])}) >= 3:
            opening = re.sub(r"[`~]{3,}+(?:markdown|md|text|txt)?", "", lines[start].text)
            lines[start], lines[end] = lines[start].saying(opening), lines[end].saying(lines[end].text.rstrip("`~"))
    return lines


def _without_outer_fence(lines: list[Line]) -> list[Line]:
    """For a fenced brief that holds fences of the same length."""
    marks = [index for index, line in enumerate(lines) if re.fullmatch(r"```(?:markdown|md|text|txt)?", line.text)]
    outer = (marks[0], marks[-1]) if len(marks) >= 3 else ()
    return [line.saying("") if index in outer else line for index, line in enumerate(lines)]


def _untabled(lines: list[Line]) -> list[Line]:
    result: list[Line] = []
    for is_table, run in groupby(lines, lambda line: bool(cells(line))):
        rows = list(run)
        result += _table(rows) if is_table else rows
    return result


def _table(lines: list[Line]) -> list[Line]:
    rows = [(line, cells(line)) for line in lines if not is_divider(line)]
    entries: list[tuple[Line, str]] = []
    if rows and len(rows[0][1]) <= 12 and sum(bool(wording(name[:120])) for name in rows[0][1]) >= 3:
        (top, names), body = rows[0], rows[1:]
        for column, name in enumerate(names):
            entries.append((top, f"{name}:"))
            last = column == len(names) - 1
            entries += [(line, " | ".join(row[column : None if last else column + 1])) for line, row in body]
    else:
        for line, (name, *rest) in rows:
            text = " | ".join(filter(None, rest))
            named = wording(name[:120]) or name.strip("*").casefold() == "title"
            entries.append((line, f"{name.rstrip(':')}: {text}" if named else line.text if name else text))
    return [line.saying(piece.strip()) for line, text in entries if text for piece in _BREAK.split(text)]


_UNWRAPPERS: list[Callable[[list[Line]], list[Line]]] = [
    _unstamped,
    _unquoted,
    _unfenced,
    _without_outer_fence,
    _untabled,
]
