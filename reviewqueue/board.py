"""What any queue could list, read once for all who are looking. `Queue` narrows it to what one person may see."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, Subquery, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from reviewqueue.viewers import Viewer
from trident.jobs.models import Decision, Event, Job
from trident.jobs.pausing import paused_by
from trident.projects.models import Project

TODAY = timedelta(days=1)
STOPPED_LATELY = timedelta(days=7)
MAX_ENDED = 500


class Item(NamedTuple):
    """A decision or a run, with only what is needed to place it. Reading whole rows would take ten times as long."""

    rank: int
    pk: int
    project: int
    job: int
    title: str
    # A decision's kind, or a run's group.
    kind: str
    # Changes whenever its row would look different.
    stamp: tuple[object, ...]


class Shelf:
    """Items in order, by project."""

    def __init__(self, rows: Iterable[tuple[Any, ...]]) -> None:
        self.all = [Item._make((rank, *row[:5], row[5:])) for rank, row in enumerate(rows)]
        self._of_project = defaultdict[int, list[Item]](list)
        for item in self.all:
            self._of_project[item.project].append(item)

    def seen_by(self, viewer: Viewer) -> list[Item]:
        return self.all if viewer.is_admin else sorted(chain(*(self._of_project[each] for each in viewer.sees)))


class Board:
    def __init__(self, cards: Collection[int] = ()) -> None:
        """`cards` are the decisions that pages have open."""
        self._cards = cards

    @cached_property
    def decisions(self) -> Shelf:
        stamp = (Cast("job__changed", TextField()), "unblocks")
        return Shelf(Decision.objects.in_queue().values_list("pk", "project", "job", "job__title", "kind", *stamp))

    @cached_property
    def open(self) -> dict[int, Item]:
        return {item.pk: item for item in self.decisions.all}

    @cached_property
    def open_for_job(self) -> dict[int, int]:
        return {item.job: item.pk for item in self.decisions.all}

    @cached_property
    def closed(self) -> dict[int, Decision]:
        return Decision.objects.defer("subject").in_bulk([pk for pk in self._cards if pk and pk not in self.open])

    @cached_property
    def runs(self) -> Shelf:
        """Those that are running or parked, oldest first, and those that ended lately, newest first."""
        now, runs = timezone.now(), Job.objects.filter(kind=Job.RUN)
        stopped, merged = (
            runs.filter(state=state, changed__gte=now - within).order_by("-changed").values("pk")[:MAX_ENDED]
            for state, within in [(Job.State.STOPPED, STOPPED_LATELY), (Job.State.FINISHED, TODAY)]
        )
        parked = set(Decision.objects.filter(state=Decision.State.PARKED).values_list("job", flat=True))
        asking = Decision.objects.filter(state=Decision.State.OPEN, job__isnull=False).values("job")
        active = runs.filter(state=Job.State.ACTIVE).exclude(pk__in=asking).values("pk")
        last_event = Subquery(Event.objects.filter(job=OuterRef("pk")).order_by("-pk").values("pk")[:1])
        rows = Job.objects.filter(Q(pk__in=active) | Q(pk__in=stopped) | Q(pk__in=merged)).order_by("-changed")
        found = list(rows.values_list("pk", "project", "title", "state", Cast("changed", TextField()), last_event))
        ordered = sorted(found, key=lambda row: row[0] if row[3] == Job.State.ACTIVE else 0)
        return Shelf(
            (pk, project, pk, title, "parked" if pk in parked else state, *stamp)
            for pk, project, title, state, *stamp in ordered
        )

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(Project.objects.values_list("pk", "name"))

    @cached_property
    def paused_by(self) -> str:
        return paused_by()
