"""Where two texts differ, as git finds it. Only numbers are kept: the lines are read when they are shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Every line of content in a patch begins with a sign, so none can pass for one of these.
HEADINGS = re.compile(rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?|Binary files )")
PATCH = ("--patch", "--unified=0", "--full-index")


class Edit(NamedTuple):
    """The lines that go and the lines that come, numbered from 1."""

    old: range
    new: range


# By the ids of the two blobs, where "" is no file. A binary file has None.
Edits = dict[tuple[str, str], list[Edit] | None]


def edits_in(patch: bytes) -> Edits:
    found: Edits = {}
    blobs, edits = ("", ""), list[Edit]()
    for old, new, old_line, old_count, new_line, new_count in HEADINGS.findall(patch):
        if old:
            blobs, edits = (blob_id(old), blob_id(new)), []
            found[blobs] = edits
        elif old_line:
            edits.append(Edit(_lines(old_line, old_count), _lines(new_line, new_count)))
        else:
            found[blobs] = None
    return found


def blob_id(digits: bytes) -> str:
    return digits.decode() if digits.strip(b"0") else ""


def _lines(line: bytes, count: bytes) -> range:
    """git names an empty range by the line before it."""
    first = int(line) + (count == b"0")
    return range(first, first + int(count or 1))


def follow(edits: Sequence[Edit], line: int) -> int | None:
    """An old line's new number, or None if it was changed or removed."""
    shift = 0
    for edit in edits:
        if line < edit.old.start:
            break
        if line in edit.old:
            return None
        shift = edit.new.stop - edit.old.stop
    return line + shift
