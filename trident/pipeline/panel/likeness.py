"""Whether two findings are the same problem, from their places and their words."""

import re
from functools import lru_cache
from typing import Protocol

from trident.pipeline.panel.places import NOTE

# Reviewers who mean the same statement often cite lines this far apart.
NEARBY = 3
# The share of words that two findings need in common: at one place, and elsewhere in a file.
AT_ONE_PLACE, ANYWHERE = 0.3, 0.6

_WORD = re.compile(r"\w+")
_NAME_IN_CODE = re.compile(r"\w_|_\w|[a-z][A-Z]")
_QUOTED = re.compile(r"`([^`\n]+)`")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|s|e)$")
_FILLER = re.compile(
    "a|an|and|are|as|at|be|but|by|can|for|from|has|if|in|is|it|its|of|on|or|should|so|that|the|then|this|to|when|which"
    "|will|with|would"
)


class Said(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int | None: ...
    @property
    def text(self) -> str: ...


def likeness(one: Said, other: Said) -> float:
    """Zero for different problems; otherwise the higher, the surer."""
    if one.file != other.file:
        return 0
    shared = shared_words(one.text, other.text)
    distance = abs(one.line - other.line) if one.line and other.line else None
    if distance == 0 and one.kind == other.kind != NOTE:
        return 1 + shared
    if distance is not None and distance <= NEARBY:
        return 0.5 + shared if shared >= AT_ONE_PLACE else 0
    return shared if shared >= ANYWHERE else 0


def shared_words(one: str, other: str) -> float:
    """From 0 to 1. The same sentence about two different names in the code is two problems."""
    if one == other:
        return 1
    (words, names), (other_words, other_names) = _words_and_names(one), _words_and_names(other)
    if not words & other_words or (names and other_names and not names & other_names):
        return 0
    return 2 * len(words & other_words) / (len(words) + len(other_words))


@lru_cache(maxsize=4096)
def _words_and_names(text: str) -> tuple[frozenset[str], frozenset[str]]:
    words = _WORD.findall(text)
    names = [*filter(_NAME_IN_CODE.search, words), *_WORD.findall(" ".join(_QUOTED.findall(text)))]
    stems = (_ENDING.sub("", word) for word in map(str.casefold, words) if not _FILLER.fullmatch(word))
    return frozenset(stems), frozenset(names)
