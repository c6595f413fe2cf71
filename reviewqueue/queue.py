"""One person's queue: what they may see of the board, filtered and in groups."""

from functools import cached_property
from typing import NamedTuple, Self
from urllib.parse import urlencode

from django.db.models import Q
from django.http import QueryDict

from reviewqueue.board import Board, Item
from reviewqueue.viewers import Viewer
from trident.jobs.models import Decision

MAX_SEARCH = 200


class Filters(NamedTuple):
    q: str = ""
    kind: str = ""
    project: str = ""

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        return cls(*(query.get(name, "").strip()[:MAX_SEARCH] for name in cls._fields))

    @property
    def query(self) -> str:
        """The end of an address that keeps these filters."""
        return "?" + urlencode({name: value for name, value in self._asdict().items() if value}) if any(self) else ""


class Queue:
    def __init__(self, board: Board, viewer: Viewer, filters: Filters) -> None:
        self.board, self.viewer, self.filters = board, viewer, filters

    @cached_property
    def decisions(self) -> dict[str, list[Item]]:
        groups: dict[str, list[Item]] = {"mine": [], "others": [], "snoozed": []}
        is_admin, _, maintains, snoozed = self.viewer
        for item in self._matching(self.board.decisions.seen_by(self.viewer)):
            mine = is_admin or item.project in maintains
            groups["snoozed" if item.pk in snoozed else "mine" if mine else "others"].append(item)
        return groups

    @cached_property
    def runs(self) -> dict[str, list[Item]]:
        groups: dict[str, list[Item]] = {"active": [], "parked": [], "stopped": [], "finished": []}
        for item in self._matching(self.board.runs.seen_by(self.viewer)):
            groups[item.kind].append(item)
        return groups

    def first(self) -> Item | None:
        return next(iter(self.decisions["mine"] or self.decisions["others"]), None)

    def after(self, decision: Decision) -> Item | None:
        """The next one that the person may settle, going round to the top. `decision` need not be open any more."""
        behind = Q(unblocks__lt=decision.unblocks) | Q(unblocks=decision.unblocks, created__gte=decision.created)
        later = set(Decision.objects.in_queue().filter(behind).values_list("pk", flat=True))
        rest = [item for item in self.decisions["mine"] if item.pk != decision.pk]
        return min(rest, key=lambda item: item.pk not in later, default=None)

    def _matching(self, items: list[Item]) -> list[Item]:
        if not any(self.filters):
            return items
        words, names = self.filters.q.casefold().split(), self.board.names

        def matches(item: Item) -> bool:
            project = names.get(item.project, "")
            text = f"{item.title} {project} run {item.job}".casefold()
            chosen = self.filters.kind in ("", item.kind) and self.filters.project in ("", project)
            return chosen and all(word in text for word in words)

        return [item for item in items if matches(item)]
