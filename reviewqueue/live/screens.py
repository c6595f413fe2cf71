"""The live part of each page. A view and a socket draw it with the same code, so they cannot differ in what it shows.

A fragment holds nothing that a person types in and no CSRF token: those stay in the page around it.
"""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Protocol
from zlib import crc32

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from reviewqueue.evidence import evidence_of
from reviewqueue.listing import Queue, runs_seen_by
from reviewqueue.timeline import Entry, timeline_of
from trident.accounts.models import User
from trident.jobs.actions import why_closed
from trident.jobs.models import Attempt, Decision
from trident.pipeline.lookup import decision_for
from trident.pipeline.receipt import cost_of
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
            return Drawing(context, _fragments("queue", ["list", "idle"], context))
        decision = decision_for(actor, self.card)
        assert decision.project is not None
        context |= {"decision": decision, "may_decide": decision.project.permits(actor, Role.MAINTAINER)}
        if decision.state != Decision.State.OPEN:
            successor = next((each for each in queue.decisions if each.job_id == decision.job_id), None)
            context |= {"closed": why_closed(decision), "next": successor or queue.after(decision)}
        return Drawing(context, _fragments("queue", ["list", "choices"], context))


@dataclass(frozen=True)
class RunScreen:
    run: int
    tab: str = "steps"
    # On the steps tab, the chosen attempt; 0 follows the newest.
    attempt: int = 0
    # On the diff tab, the commit that is shown.
    commit: str = ""

    PANES = {"steps": ["attempt", "log", "input"], "diff": ["newer"], "contract": [], "receipt": ["receipt"]}

    @property
    def address(self) -> str:
        return f"/live/runs/{self.run}/{self.tab}/{self.attempt}/{self.commit}"

    def shows_any(self, jobs: Set[int]) -> bool:
        return self.run in jobs

    def draw(self, actor: User) -> Drawing:
        run = get_object_or_404(runs_seen_by(actor), id=self.run)
        context: dict[str, Any] = {
            "screen": self,
            "run": run,
            "may_decide": run.project.permits(actor, Role.MAINTAINER),
            "rounds": timeline_of(run),
            "cost": cost_of(run),
        }
        attempt = None
        if self.tab == "steps":
            attempt = (run.attempts.filter(pk=self.attempt) if self.attempt else run.attempts).last()
            if self.attempt and not attempt:
                raise Http404(f"Run {run.pk} has no attempt {self.attempt}.")
            context |= {"attempt": attempt, "entry": attempt and Entry(attempt)}
        elif self.tab == "receipt":
            context["evidence"] = evidence_of(run)
        fragments = _fragments("runs", ["status", "head", "timeline", *self.PANES[self.tab]], context)
        return Drawing(context, fragments, ticks=attempt is not None and attempt.state == Attempt.State.RUNNING)


def _fragments(folder: str, names: list[str], context: Mapping[str, Any]) -> dict[str, SafeString]:
    """By its digest the browser knows a fragment that it already shows, and leaves it alone."""
    drawn = {name: render_to_string(f"{folder}/live/{name}.html", context) for name in names}
    markup = '<div id="live-{}" class="fragment" data-digest="{}">{}</div>'
    return {name: format_html(markup, name, crc32(html.encode()), html) for name, html in drawn.items()}
