import re
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Annotated, Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from ninja import Query, Router
from pydantic import Field

from reviewqueue.digest.facts import Digest, Waiting
from reviewqueue.digest.upkeep import Reminder
from trident.accounts.models import User
from trident.accounts.views import SignedIn
from trident.api.paging import Paging
from trident.api.route import Answer, granted
from trident.budgets.amounts import Spent
from trident.pipeline.models import Run

SPANS = {"12": "12 hours", "24": "24 hours", "72": "3 days", "168": "7 days"}

router = Router(tags=["Decisions"])


class Span(Paging):
    hours: Annotated[int, Field(ge=1, le=24 * 31)] = 24


class NamedRun(Answer):
    id: int
    project: str
    title: str


class MergedRun(NamedRun):
    merge_commit: str


class HeldRun(NamedRun):
    why: str


class RunAtWork(NamedRun):
    step: str


class AwaitedDecision(Answer):
    id: int
    kind: str
    title: str
    why: str
    holds_up: int


class ProjectSpending(Answer):
    name: str
    spent: Spent


class DigestFacts(Answer):
    since: datetime
    merged: list[MergedRun]
    decisions: list[AwaitedDecision]
    held: list[HeldRun]
    at_work: list[RunAtWork]
    reminders: list[Reminder]
    spent: Spent
    projects: list[ProjectSpending]
    counts: dict[str, int] = Field(description="The whole length of merged, decisions, held and at_work.")
    next_offset: int | None = Field(description="Where those four lists go on, or null if all have ended.")


def page(request: SignedIn) -> HttpResponse:
    if (hours := request.GET.get("hours", "24")) not in SPANS:
        raise BadRequest(f"A digest covers {', '.join(SPANS)} hours.")
    if not re.fullmatch("[0-9]{1,9}", offset := request.GET.get("offset", "0")):
        raise BadRequest("An offset is a whole number.")
    digest = _digest(request.user, Span(hours=int(hours), offset=int(offset)))
    return render(request, "digest/page.html", {"digest": digest, "hours": hours, "span": SPANS[hours], "spans": SPANS})


@router.get("/digest", response=DigestFacts)
def show_digest(request: HttpRequest, span: Query[Span]) -> dict[str, Any]:
    """What merged, what waits for a person, and what was spent."""
    digest = _digest(granted(request)[0], span)
    return {
        "since": digest.since,
        "merged": [_run(run) | {"merge_commit": run.merge_commit} for run in digest.merged],
        "decisions": [_decision(each) for each in digest.decisions],
        "held": [_run(run) | {"why": run.waiting_on or "It was stopped."} for run in digest.held],
        "at_work": [_run(run) | {"step": run.step} for run in digest.at_work],
        "reminders": [asdict(each) for each in digest.reminders],
        "spent": asdict(digest.spent),
        "projects": [{"name": project.name, "spent": asdict(spent)} for project, spent in digest.by_project],
        "counts": digest.counts,
        "next_offset": digest.next_offset,
    }


def _digest(person: User, span: Span) -> Digest:
    return Digest(person, timezone.now() - timedelta(hours=span.hours), slice(span.offset, span.offset + span.limit))


def _run(run: Run) -> dict[str, Any]:
    return {"id": run.pk, "project": run.project.name, "title": run.title}


def _decision(waiting: Waiting) -> dict[str, Any]:
    decision = waiting.decision
    assert decision.job is not None
    facts = {"title": decision.job.title, "why": waiting.why, "holds_up": waiting.holds_up}
    return {"id": decision.pk, "kind": decision.kind, **facts}
