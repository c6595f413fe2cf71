"""A line of code as HTML, in which every character can be seen."""

import re
from collections.abc import Callable, Sequence
from html import escape
from itertools import groupby

from django.utils.safestring import SafeString

from reviewqueue.runs.diff.syntax import Piece

UNUSUAL = re.compile(r"[^\t -~]")
# Python calls these printable, but they draw nothing.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
BYTES = range(0xDC80, 0xDD00)


def _spelt(text: str, spell: Callable[[str], str]) -> str:
    def replacement(found: re.Match[str]) -> str:
        character, code = found[0], ord(found[0])
        if character.isprintable() and not BLANK.match(character):
            return character
        return spell("CR" if character == "\r" else f"0x{code & 0xFF:X}" if code in BYTES else f"U+{code:04X}")

    return UNUSUAL.sub(replacement, text)


def visible(text: str) -> str:
    """As plain text, for a name or a quotation."""
    return _spelt(text, "⟨{}⟩".format)


def _badge(name: str) -> str:
    return f'<span class="odd{" ending" if name == "CR" else ""}">{name}</span>'


def line_html(pieces: Sequence[Piece], changed: Sequence[range]) -> SafeString:
    if not changed:
        return SafeString(_spans(pieces))
    characters = [(kind, character) for kind, text in pieces for character in text]
    html, done = [], 0
    for stretch in changed:
        html += [_spans(characters[done : stretch.start]), "<mark>", _spans(characters[stretch.start : stretch.stop])]
        html.append("</mark>")
        done = stretch.stop
    return SafeString("".join(html) + _spans(characters[done:]))


def _spans(pieces: Sequence[Piece]) -> str:
    html = []
    for kind, run in groupby(pieces, key=lambda piece: piece[0]):
        text = _spelt(escape("".join(text for _, text in run), quote=False), _badge)
        html.append(f'<span class="{kind}">{text}</span>' if kind and text else text)
    return "".join(html)
