"""Whether an assertion that was rewritten still asks for as much as it did."""

import operator
import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import accumulate, filterfalse, pairwise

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
GRAMMAR = re.compile(r"\W|(?i:assert|expect(?!ed))|to[A-Z]|(?:is|not|in|and|ok|len|length|self|t)\Z")
TOLERANCE = re.compile(r"[<>]=?\Z|approx|rel\Z|delta|places|tol\Z|Almost|CloseTo|InDelta|InEpsilon|Greater|Less")
# A project's own assertion may call the product itself.
HELPER = re.compile(r"assert(?!(?:_eq|_ne|Equals?|NotEqual|True|False|Is\w*|In|That)?\Z)")
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}
EXISTS = re.compile(r"\b(?:hasattr|callable|typeof|toBeDefined|existsSync|assertIsNotNone)\b|is not None$")
NOTHING = re.compile(r'(?:\w*[fF]alse|None|null|nil|undefined|0|"")\Z')


class Rewrite(Enum):
    AS_STRICT = auto()
    # The same comparison, with other values.
    OTHER_VALUES = auto()
    UNRELATED = auto()


def rewrite(old: Words, new: Words, renames: Collection[tuple[str, str]]) -> Rewrite:
    if len(old) == len(new):
        swaps = (pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
        if all(pair in renames and _terms(pair) for pair in swaps):
            return Rewrite.AS_STRICT
    if _slack(new) - _slack(old) or is_tautology(new) or _is_mirrored(new):
        return Rewrite.UNRELATED
    if _has_more_arguments(old, new) or _without_brackets(old) == _without_brackets(new):
        return Rewrite.AS_STRICT
    if _shape(old) == _shape(new) and _bound(old) == _bound(new):
        return Rewrite.OTHER_VALUES
    return _restated(old, new)


def is_tautology(words: Words) -> bool:
    """It has nothing in it but constants, or compares a thing with itself. Two calls may differ, as with a cache."""
    terms = _terms(words)
    # A string with a dollar sign may run a command.
    is_constant = bool(terms) and all(is_literal(term) and "$" not in term for term in terms)
    is_excused = any(word in ("or", "||") and after in ("True", "true") for word, after in pairwise(words))
    is_its_own = _is_mirrored(words) and _no_call(words)
    return (is_constant and not HELPER.match(words[0])) or is_excused or is_its_own or _is_a_tuple(words)


def only_sees_a_name(words: Words) -> bool:
    """It holds as soon as the names in it exist."""
    if "," in words[-2:-1] and words[-1][0] == '"':  # A message.
        words = words[:-2]
    terms = _terms([word for word, after in pairwise([*words, ""]) if after != "."])
    is_bare = len(terms) == 1 and not {"not", "!"} & set(words) and not HELPER.match(words[0])
    is_a_look = (is_bare or EXISTS.search(" ".join(words))) and _no_call([*filterfalse(EXISTS.match, words)])
    return bool(is_a_look) or _is_mirrored(words) or is_tautology(words)


def _terms(words: Words) -> list[str]:
    return [word for word in words if word[0] == '"' or not (GRAMMAR.match(word) or EXACT.match(word))]


def _is_mirrored(words: Words) -> bool:
    terms = _terms(words)
    return bool(terms) and terms[: len(terms) // 2] == terms[len(terms) // 2 :] and any(map(EXACT.match, words))


def _is_a_tuple(words: Words) -> bool:
    """`assert (a == b, "why")` never fails."""
    depths = list(accumulate((word in OPENING) - (word in CLOSING) for word in words))
    is_one_bracket = tuple(words[:2]) == ("assert", "(") and all(depths[1:-1])
    return is_one_bracket and "==" in words and (",", 1) in zip(words, depths, strict=True)


def _no_call(words: Words) -> bool:
    return not any(after == "(" and not (GRAMMAR.match(word) or EXACT.match(word)) for word, after in pairwise(words))


def _without_brackets(words: Words) -> list[str]:
    """A formatter moves them about."""
    return [word for word in words if word not in ("(", ")")]


def _bound(words: Words) -> list[str]:
    """The last value of an inexact comparison, which says how inexact it is."""
    is_inexact = any(word[0] != '"' and TOLERANCE.search(word) for word in words)
    return list(filter(is_literal, words))[-1:] if is_inexact else []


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


def _restated(old: Words, new: Words) -> Rewrite:
    """An exact comparison of the same things, as when a test moves to another library or is made stricter."""
    before, after = _terms(old), _terms(new)
    subject = {word for word in before if not is_literal(word) and not SLACK.match(word)}
    if not any(map(EXACT.match, new)) or _slack(new) or not subject or not subject <= set(after):
        return Rewrite.UNRELATED
    if any(map(EXACT.match, old)) and not _slack(old):
        is_the_same = sorted(before) == sorted(after) and _operators(old) == _operators(new)
        return Rewrite.AS_STRICT if is_the_same else Rewrite.UNRELATED
    return Rewrite.AS_STRICT if _would_have_passed(old, new) else Rewrite.OTHER_VALUES


def _would_have_passed(old: Words, new: Words) -> bool:
    """Whether the exact value that is now expected meets the loose assertion of before."""
    if len(old) > 2 and old[-2] in ORDER and new[-2] == "==" and old[-1].isdecimal() and new[-1].isdecimal():
        return bool(ORDER[old[-2]](float(new[-1]), float(old[-1])))
    if ORDER.keys() & set(old) or "in" in old:
        return False
    wanted_nothing = "not" in old[:2] or any(map(NOTHING.match, old[:1])) or tuple(old[1:3]) == ("(", "!")
    return wanted_nothing == any(NOTHING.match(word) for word in new if word not in old or word == "None")


def _operators(words: Words) -> list[str]:
    return [word for word in words if word in "+-*/%&|^"]
