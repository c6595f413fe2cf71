"""The live parts of the queue, and of the frame around every page."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache, partial
from typing import NamedTuple

from django.http import Http404
from django.utils.safestring import SafeString

from reviewqueue.board import Board
from reviewqueue.live.rows import Listing, Rows
from reviewqueue.live.screens import fragment, fragments_of
from reviewqueue.queue import Filters, Queue
from reviewqueue.together.company import Company
from reviewqueue.viewers import Viewer
from trident.jobs.actions import why_closed
from trident.jobs.models import Decision
from trident.pipeline.delivery.offers import summary_of_pull
from trident.pipeline.models import Run

Fragments = dict[str, SafeString | Listing]
MAX_QUOTED = 300


class QueueScreen(NamedTuple):
    card: int
    filters: Filters

    @property
    def address(self) -> str:
        return f"/live/queue/{self.card}{self.filters.query}"


class Painter:
    """Draws from one reading of the database, once for each distinct view however many people have it."""

    def __init__(self, cards: Collection[int] = ()) -> None:
        # None of these refers back to the painter, so all that it read is freed at once, not by a slow collection.
        self.board = Board(cards)
        self.queue = cache(partial(Queue, self.board))
        self.frame = cache(partial(_frame, self.queue))
        self._listing = cache(Rows().listing)
        self._company = Company(self.board)

    def screen(self, screen: QueueScreen, viewer: Viewer) -> Fragments:
        """Raises Http404 if the viewer may not see its card."""
        queue, query = self.queue(viewer, screen.filters), screen.filters.query
        if screen.card:
            standing, item = self._standing(screen.card, viewer, query), self.board.open.get(screen.card)
            pull = _pull_request(item.job, item.changed) if item else fragment("queue", "pull")
            job = item.job if item else self.board.closed[screen.card].job_id or 0
            people = self._company.fragments(job, (item and item.assignee) or "")
            return {"standing": standing, "pull": pull, **people, "list": self._listing(queue)}
        first = queue.first()
        idle = fragment("queue", "idle", first=first and first.pk, busy=bool(queue.runs["active"]), query=query)
        return {"idle": idle, "list": self._listing(queue)}

    def _standing(self, card: int, viewer: Viewer, query: str) -> SafeString:
        """Nothing while the card is open; afterwards, what became of it."""
        if (item := self.board.open.get(card)) and viewer.may_see(item.project):
            return fragment("queue", "standing")
        decision = self.board.closed.get(card)
        if decision is None or not viewer.may_see(decision.project_id):
            raise Http404(f"There is no decision {card}.")
        if decision.state == Decision.State.OPEN:  # It was reopened between the two queries.
            return fragment("queue", "standing")
        return fragment(
            "queue",
            "standing",
            card=card,
            why=why_closed(decision),
            message=decision.message[: MAX_QUOTED + 1],
            may_resume=decision.state == Decision.State.PARKED and viewer.may_decide(decision.project_id),
            successor=self.board.open_for_job.get(decision.job_id or 0),
            query=query,
        )


@lru_cache(maxsize=1024)
def _pull_request(job: int, changed: str) -> SafeString:
    run = Run.objects.filter(pk=job).only("pull", "head").first()
    return fragments_of("queue", ["pull"], {"pull": summary_of_pull(run), "head": run.head} if run else {})["pull"]


def _frame(queue_of: Callable[[Viewer, Filters], Queue], viewer: Viewer) -> Fragments:
    queue = queue_of(viewer, Filters())
    return {
        "count": fragment("layouts", "count", count=len(queue.decisions["mine"])),
        "paused": fragment(
            "layouts",
            "paused",
            paused_by=queue.board.paused_by,
            restored=queue.board.just_restored,
            is_admin=viewer.is_admin,
        ),
    }
