"""Near matches of a name."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

MAX_SUGGESTIONS = 3


class Spellings:
    """Names by length, so that a search compares only those that a slip of the hand could have produced."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for name in names:
            self._by_length[len(name)].append(name)

    def near(self, name: str) -> list[str]:
        stem = len(name.rpartition(".")[0] or name)
        slips = 0 if stem < 4 else 1 if stem < 10 else 2
        matches = [
            (distance, near)
            for length in range(len(name) - slips, len(name) + slips + 1)
            for near, distance, _ in process.extract(
                name, self._by_length.get(length, ()), scorer=OSA.distance, score_cutoff=slips
            )
        ]
        return [near for _, near in sorted(matches)[:MAX_SUGGESTIONS]]


def alike(name: str, choices: Iterable[str]) -> list[str]:
    """A looser match, for a few choices that are likely in any case. It is a suggestion, never evidence."""
    matches = process.extract(
        name, list(dict.fromkeys(choices)), scorer=fuzz.ratio, processor=_stem, score_cutoff=65, limit=MAX_SUGGESTIONS
    )
    return [choice for choice, _, _ in matches]


def _stem(name: str) -> str:
    return (name.rpartition(".")[0] or name).lower()
