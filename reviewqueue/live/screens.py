"""The live part of each page. A view and a socket draw it with the same code, so they cannot differ in what it shows.

A fragment holds nothing that a person types in and no CSRF token: those stay in the page around it.
"""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Protocol
from zlib import crc32

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from reviewqueue.listing import Queue
from trident.accounts.models import User
from trident.jobs.actions import why_closed
from trident.jobs.models import Decision
from trident.pipeline.lookup import decision_for
from trident.projects.models import Role


@dataclass(frozen=True)
class Drawing:
    # The facts that it was drawn from, which the page around it shares.
    context: dict[str, Any]
    fragments: dict[str, SafeString]
    # It shows something that changes without an event.
    ticks: bool = False


class Screen(Hashable, Protocol):
    @property
    def address(self) -> str:
        """The path of its socket."""

    def shows_any(self, jobs: Set[int]) -> bool: ...

    def draw(self, actor: User) -> Drawing:
        """Raises Http404 if the actor may not see it."""


@dataclass(frozen=True)
class QueueScreen:
    card: int = 0

    @property
    def address(self) -> str:
        return f"/live/queue/{self.card}"

    def shows_any(self, jobs: Set[int]) -> bool:
        return bool(jobs)

    def draw(self, actor: User) -> Drawing:
        queue = Queue(actor)
        context: dict[str, Any] = {"user": actor, "queue": queue}
        if not self.card:
            return Drawing(context, fragments_of("queue", ["list", "idle"], context))
        decision = decision_for(actor, self.card)
        assert decision.project is not None
        context |= {"decision": decision, "may_decide": decision.project.permits(actor, Role.MAINTAINER)}
        if decision.state != Decision.State.OPEN:
            successor = next((each for each in queue.decisions if each.job_id == decision.job_id), None)
            context |= {"closed": why_closed(decision), "next": successor or queue.after(decision)}
        return Drawing(context, fragments_of("queue", ["list", "choices"], context))


def fragments_of(folder: str, names: list[str], context: Mapping[str, Any]) -> dict[str, SafeString]:
    """By its digest the browser knows a fragment that it already shows, and leaves it alone."""
    drawn = {name: render_to_string(f"{folder}/live/{name}.html", context) for name in names}
    markup = '<div id="live-{}" class="fragment" data-digest="{}">{}</div>'
    return {name: format_html(markup, name, crc32(html.encode()), html) for name, html in drawn.items()}
