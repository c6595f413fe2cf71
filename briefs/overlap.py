"""Finds the open briefs that seem to ask for the same work as another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from trident.pipeline.contract import Contract

K = TypeVar("K")

MAX_COMPARED_ITEMS, MAX_COMPARED_LENGTH = 40, 400

_PATH = re.compile(r"(?<![\w./-])[\w./-]*\.[a-z]{1,4}\b(?::\d+)?")
# Scripts without spaces are compared by pairs of characters.
_WORD = re.compile(
    r"(?=([\u3040-\u30ff\u3400-\u9fff]{2}))|([^\s!-/:-@\[-`{-~\u2000-\u206f\u3000-\u9fff\uff00-\uff20]+)"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ing|ied|ies|ed|es|ly|(?<!s)s|e|y)$")
_FILLER = re.compile(
    "a|an|the|and|or|of|to|in|on|at|by|for|from|with|as|is|are|be|was|were|it|its|this|that|these|those|so|then|than|"
    "when|if|each|every|all|any|no|not|do|does|should|must|will|can|has|have|there|into|their|them|they|we|our|only|"
    "also|adds?|fix|makes?|uses?|support|allow|new|s|t"
)
# Most briefs ask for these, whatever their subject. They are stems.
_CHORES = {"test", "regression", "unit", "cover", "updat", "doc", "document", "readm", "changelog", "entr", "writ"}

Terms = frozenset[str]


@dataclass(frozen=True)
class _Work:
    title: Terms
    fixes: tuple[tuple[str, Terms], ...]
    asked: Terms
    everything: Terms


def overlaps(contract: Contract, others: Iterable[tuple[K, Contract]]) -> list[tuple[K, str]]:
    """Each with its reason, the closest first. Shared files and shared background count for nothing."""
    ours = _work(contract)
    found = [(key, *verdict) for key, other in others if (verdict := _compare(ours, _work(other)))]
    return [(key, reason) for key, _, reason in sorted(found, key=lambda each: -each[1])]


def _compare(ours: _Work, theirs: _Work) -> tuple[float, str] | None:
    whole = _likeness(ours.everything, theirs.everything)
    repeated = [
        (mine, match)
        for mine, terms in ours.fixes
        if len(terms & theirs.asked) >= 3
        and (match := next((other for other, words in theirs.fixes if _same(terms, words)), None))
    ]
    if repeated and (whole >= 0.3 or len(repeated) > 1):
        if len(repeated) == 1:
            return 1 + whole, f"{repeated[0][0]} asks for much the same as its {repeated[0][1]}."
        names = [mine for mine, _ in repeated]
        return len(names) + whole, f"{', '.join(names[:-1])} and {names[-1]} ask for much the same as its fixes."
    if len(ours.title) > 1 and ours.title == theirs.title and (whole >= 0.3 or not ours.fixes):
        return whole, "It has much the same title."
    fixes = _likeness(ours.asked, theirs.asked)
    if (
        len(ours.asked & theirs.asked) >= 4
        and whole >= 0.55
        and fixes >= 0.55
        and not _rivals(ours.title, theirs.title)
    ):
        return whole, "Its gaps and fixes are much the same."
    return None


def _likeness(one: Terms, other: Terms) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _rivals(one: Terms, other: Terms) -> bool:
    """One phrase with one word exchanged, as in "export as CSV" and "export as PDF", names two pieces of work."""
    return len(one - other) == len(other - one) == 1 and len(one) <= 5


def _same(one: Terms, other: Terms) -> bool:
    return len(one & other) >= 3 and _likeness(one, other) >= 0.7 and not _rivals(one, other)


def _work(contract: Contract) -> _Work:
    fixes = tuple((fix.id, fix.text[:MAX_COMPARED_LENGTH]) for fix in contract.fixes[:MAX_COMPARED_ITEMS])
    gaps = tuple(gap.text[:MAX_COMPARED_LENGTH] for gap in contract.gaps[:MAX_COMPARED_ITEMS])
    return _read(contract.title[:MAX_COMPARED_LENGTH], gaps, fixes)


@lru_cache(maxsize=1024)
def _read(title: str, gaps: tuple[str, ...], fixes: tuple[tuple[str, str], ...]) -> _Work:
    items = tuple((name, _terms(text) - _CHORES) for name, text in fixes)
    asked = frozenset[str]().union(*(terms for _, terms in items))
    return _Work(_terms(title), items, asked, asked.union(_terms(title), *map(_terms, gaps)))


def _terms(text: str) -> Terms:
    words = (pair or word for pair, word in _WORD.findall(_PATH.sub(" ", text).casefold()))
    return frozenset(_ENDING.sub("", word) for word in words if not _FILLER.fullmatch(word))
