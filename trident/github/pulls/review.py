"""Findings as a review, each at its line. For a run's pull request, or a person's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from trident.github.client import Client
from trident.github.errors import Rejected
from trident.github.posts import Post, post_once, signed
from trident.github.pulls.wording import published
from trident.pipeline.panel.places import place_of
from trident.pipeline.receipts.receipt_text import code

NEW_NAME = re.compile(r"^\+\+\+ b/(.*?)\t?$", re.M)
HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.M)


@dataclass(frozen=True)
class Note:
    """`text` is Markdown, and is defused here."""

    key: str
    file: str
    line: int | None
    text: str


def post_review(
    client: Client,
    number: int,
    key: str,
    text: str,
    notes: Sequence[Note],
    *,
    start: str,
    head: str,
    at_lines: bool = True,
) -> Post:
    """Posts once for each `key`. `start` is the merge base, and `text` goes as it is.

    GitHub refuses a whole review for one line outside the diff, so such notes go into its body.
    """
    lines = _lines_in_diff(client, start, head) if notes and at_lines else set()

    def post(anchored: Sequence[Note], **fields: str) -> Post:
        rest = [_with_place(note) for note in notes if note not in anchored]
        body = "\n\n".join([text, *(published(client, each) for each in rest)])
        comments = [
            {"path": note.file, "line": note.line, "side": "RIGHT", "body": _body(client, note)} for note in anchored
        ]
        return post_once(client, f"pulls/{number}/reviews", key, body, event="COMMENT", comments=comments, **fields)

    try:
        return post([note for note in notes if (note.file, note.line) in lines], commit_id=head)
    except Rejected as error:
        if error.status != 422:
            raise
        return post([])


def _body(client: Client, note: Note) -> str:
    return signed(client.repository, note.key, published(client, note.text))


def _with_place(note: Note) -> str:
    return f"At {code(place_of(note.file, note.line))}: {note.text}" if note.file else note.text


def _lines_in_diff(client: Client, start: str, head: str) -> set[tuple[str, int]]:
    lines: set[tuple[str, int]] = set()
    for patch in client.repository.project.mirror.diff(start, head).split("\ndiff --git "):
        if name := NEW_NAME.search(patch):
            for first, count in HUNK.findall(patch):
                lines |= {(name[1], int(first) + offset) for offset in range(int(count or 1))}
    return lines
