"""How an item names gaps: "(G1, G2)", "closes G1-G3", "G2: …", "[gaps 1 and 2]"."""

import re
from dataclasses import dataclass, field

_ID = r"(?:gaps?\s{0,3}[#g]?|g-?)\d{1,4}(?!\w|\.\d)"
_JOIN = r"\s{0,3}(?:,\s{0,3}(?:and\s|&)?|and\s|[&+/;、，]|[-–—]|\.\.\.?|to\s|through\s|\s)\s{0,3}"
_BARE_NUMBER = r"#?\d{1,3}(?![\w%]|\.\d| (?!and\b|to\b)[^\W\d])"
_LIST = rf"(?:{_ID}(?>{_JOIN}(?:{_ID}|{_BARE_NUMBER})){{0,200}}+|(?:all|both) (?:the )?gaps)"
_VERB = (
    r"(?:(?:partly|also) )?(?:clos(?:es?|ing)|fix(?:es|ing)?|address(?:es)?|resolves?|covers?|solves?|defer(?:s|red)?"
    r"|for|re|gaps?):?\s{1,3}"
)
# "draw(g1)" and "rows[g2]" are code.
_BRACKET = r"(?:(?<![A-Za-z_])[(\[]|[(\[](?-i:(?=G))|[（【])"
_BRACKETED = rf"{_BRACKET}\s?(?:{_VERB})?[*`]{{0,2}}(?P<list>{_LIST})[*`]{{0,2}}\s?[)\]）】](?!\()"
_STOP = r"(?P<stop>[.。;!]?)"

_ANYWHERE = re.compile(_BRACKETED, re.IGNORECASE)
_ENDINGS = [
    re.compile(rf"[*_]{{1,2}}{_BRACKETED}[*_]{{1,2}}{_STOP}$", re.IGNORECASE),
    re.compile(rf"{_BRACKETED}{_STOP}$", re.IGNORECASE),
    re.compile(rf"(?:\s(?:[-–—]{{1,2}}|[-=]>)\s|[→—]\s?)(?:{_VERB})?(?P<list>{_LIST}){_STOP}$", re.IGNORECASE),
    re.compile(rf"(?:[,;]|(?<=[.!]))\s(?:this )?{_VERB}(?P<list>{_LIST}){_STOP}$", re.IGNORECASE),
]
_OPENINGS = [
    re.compile(rf"{_BRACKETED}\s*+(?:[:：]|[-–—](?=\s))?", re.IGNORECASE),
    re.compile(
        rf"(?P<mark>[*_]{{0,2}})(?:{_VERB})?(?P<list>{_LIST})(?P=mark)?\s?(?:[:：→]|[.)](?=\s)|[-–—]>?(?=\s)|$)(?P=mark)?",
        re.IGNORECASE,
    ),
]
_MENTION = re.compile(rf"(?<![\w/.-])(?P<list>{_LIST})", re.IGNORECASE)
_CLAIM = re.compile(rf"\b(?:closes|fixes|resolves|addresses|defers) (?P<list>{_LIST})", re.IGNORECASE)
_CODE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`", re.DOTALL)
_NUMBERS = re.compile(r"(\d+)(?:\s*(?:[-–—]|\.\.\.?|to|through)\s*(?:gaps?\s*|g-?)?(\d+))?", re.IGNORECASE)

Span = tuple[int, int]
ALL: Span = (0, -1)


@dataclass
class References:
    """Gap numbers, as spans. One that is only `mentioned` may be something else, as in "the G7 summit"."""

    named: list[Span] = field(default_factory=list)
    mentioned: list[Span] = field(default_factory=list)


def spans(listing: str) -> list[Span]:
    found = [(int(first), int(last or first)) for first, last in _NUMBERS.findall(listing)]
    return [(min(span), max(span)) for span in found] or [ALL]


def is_named_in(text: str) -> bool:
    return bool(read(text)[1].named)


def read(text: str) -> tuple[str, References]:
    """An item's text without the references at either end, and all its references."""
    references = References()
    if not _MENTION.search(text):
        return text, references
    rest = text
    if opening := next(filter(None, (pattern.match(rest) for pattern in _OPENINGS)), None):
        references.named += spans(opening["list"])
        rest = rest[opening.end() :].lstrip()
    closing: list[Span] = []
    for _ in range(8):
        tail = max(len(rest) - 300, 0)
        if not (ending := next(filter(None, (pattern.search(rest, tail) for pattern in _ENDINGS)), None)):
            break
        closing[:0] = spans(ending["list"])
        rest = rest[: ending.start()].rstrip()
        rest += "" if rest.endswith((".", "。", "!", "?")) else ending["stop"].strip(";")
    prose = _CODE.sub(" ", rest)
    references.named += [span for found in _ANYWHERE.finditer(prose) for span in spans(found["list"])] + closing
    mention = _CLAIM if references.named else _MENTION
    references.mentioned = [span for found in mention.finditer(prose) for span in spans(found["list"])]
    return (rest if rest.strip(".。") else text), references
