"""A file in which a marker line stands above each brief, so that none can run into the next, however it is written."""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import dropwhile, groupby

from briefs.block.lines import Line, split

MARKER = "<!-- brief -->"

_MARKER = re.compile(r"<!-- brief(?: [0-9a-f]+)? -->", re.IGNORECASE)


def bundled(texts: Sequence[str]) -> str:
    everything = "\n".join(texts)
    marker = MARKER
    if any(line.text.lower() == MARKER for line in split(everything)[0]):
        marker = f"<!-- brief {sha256(everything.encode()).hexdigest()[:12]} -->"
    return "\n".join(f"{marker}\n\n{text.rstrip()}\n" for text in texts)


def separated(lines: list[Line]) -> list[list[Line]]:
    """Only a marker that opens the file counts, so a brief may speak of one."""
    marker = next((line.text.lower() for line in lines if line.text), "")
    if not _MARKER.fullmatch(marker):
        return [lines]
    parts = (
        list(part) for is_marker, part in groupby(lines, lambda line: line.text.lower() == marker) if not is_marker
    )
    return [filled for part in parts if (filled := list(dropwhile(lambda line: not line.text, part)))]
