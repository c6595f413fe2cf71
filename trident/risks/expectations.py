"""Whether an assertion that was rewritten still asks for as much as it did."""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import pairwise

from trident.risks.source import CLOSING, OPENING, is_literal

Words = Sequence[str]

EXACT = re.compile(
    r"(?:===?|is|toBe|same|strictSame|eqnice|assert_eq|\w+_EQ|(?!\w*(?:[nN]ot|Almost|Greater|Less))\w*[eE]quals?)\Z"
)
# Whatever lets more results pass.
SLACK = re.compile(
    r"(?:or|\|\||not|!|!==?|if|\?|in|[<>]=?|abs|round|sorted|set|len|length|bool|Boolean|type|typeof|isinstance|any"
    r"|lower|strip|trim|approx|rel|delta|places|[ar]tol|\w+_tol|Exception|anything|\w+Containing|\w*Almost\w+"
    r"|toBeCloseTo|InDelta|InEpsilon)\Z"
)
# Words that say how an assertion is written, and not what it is about.
GRAMMAR = re.compile(r"\W|(?i:assert|expect)|to[A-Z]|(?:is|not|in|and|ok|None|null|nil|len|length|self|t)\Z")
TOLERANCE = re.compile(r"[<>]=?\Z|approx|rel\Z|delta|places|tol\Z|Almost|CloseTo|InDelta|InEpsilon|Greater|Less")


class Rewrite(Enum):
    AS_STRICT = auto()
    # The same comparison, with other values.
    OTHER_VALUES = auto()
    UNRELATED = auto()


def rewrite(old: Words, new: Words, renames: Collection[tuple[str, str]]) -> Rewrite:
    if len(old) == len(new):
        swaps = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1] and pair not in renames]
        if not swaps:
            return Rewrite.AS_STRICT
    if _slack(new) - _slack(old) or is_tautology(new):
        return Rewrite.UNRELATED
    if _has_more_arguments(old, new) or _is_restated(old, new):
        return Rewrite.AS_STRICT
    if _shape(old) == _shape(new) and not any(map(TOLERANCE.search, _code(new))):
        return Rewrite.OTHER_VALUES
    return Rewrite.UNRELATED


def is_tautology(words: Words) -> bool:
    """It compares a thing with itself, or has nothing in it but constants."""
    terms = [word for word in words if word[0] == '"' or not (GRAMMAR.match(word) or EXACT.match(word))]
    half = len(terms) // 2
    # Calling twice can be a fair test, as of a cache.
    is_mirrored = terms[:half] == terms[half:] and any(map(EXACT.match, words)) and words.count("(") <= 2
    return bool(terms) and (all(map(is_literal, terms)) or (is_mirrored and "is" not in words and _no_call(words)))


def _no_call(words: Words) -> bool:
    return not any(after == "(" and not (GRAMMAR.match(word) or EXACT.match(word)) for word, after in pairwise(words))


def _code(words: Words) -> list[str]:
    return [word for word in words if word[0] != '"']


def _slack(words: Words) -> set[str]:
    return set(filter(SLACK.match, words))


def _shape(words: Words) -> list[str]:
    """Without its values, of which a list may have more or fewer."""
    return [word for word in words if not is_literal(word) and word not in ",:-" and word not in OPENING | CLOSING]


def _has_more_arguments(old: Words, new: Words) -> bool:
    """Or a message, or a further condition."""
    at, is_extra = 0, False
    for word in new:
        if at < len(old) and word == old[at]:
            at, is_extra = at + 1, False
        elif word in (",", "and", "&&", "await", "(", ")") or is_extra:
            is_extra = is_extra or word in (",", "and", "&&")
        else:
            return False
    return at == len(old)


def _is_restated(old: Words, new: Words) -> bool:
    """An exact comparison of the same things, as when a test moves to another library or is made stricter."""
    was_exact = any(map(EXACT.match, old)) and not _slack(old)
    before, after = (
        [word for word in words if (word[0] == '"' or not GRAMMAR.match(word)) and not EXACT.match(word)]
        for words in (old, new)
    )
    if not any(map(EXACT.match, new)) or _slack(new):
        return False
    if was_exact:
        return sorted(before) == sorted(after) and _operators(old) == _operators(new)
    subject = {word for word in before if not is_literal(word) and not SLACK.match(word)}
    return bool(subject) and subject <= set(after)


def _operators(words: Words) -> list[str]:
    return [word for word in words if word in "+-*/%&|^"]
