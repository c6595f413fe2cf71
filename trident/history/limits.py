"""Limits that follow a project's own history, within bounds, until an admin sets them."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

from django.db.models import QuerySet

from trident.agents.kinds import KINDS
from trident.agents.protocol import MAX_TURNS
from trident.history.models import Summary
from trident.jobs.models import Job
from trident.projects.models import Agent, Project

RECENT_RUNS = 100
# Fewer runs than these teach nothing: of turns, and of one size of contract.
RUNS_FOR_TURNS, RUNS_OF_A_SIZE = 10, 5
FEWEST_TURNS, MOST_TURNS, HEADROOM, TURNS_STEP = 200, 800, 3, 50
SMALLEST_SPLIT, LARGEST_SPLIT, MANY_ROUNDS = 4, 20, 3


@dataclass(frozen=True)
class Limit:
    value: int | None
    source: Literal["admin", "history", "default"]
    why: str


def recent(project: Project) -> QuerySet[Summary]:
    return Summary.objects.filter(project=project).order_by("-merged")


def turn_limit(project: Project) -> Limit:
    if chosen := project.settings.max_turns:
        return Limit(chosen, "admin", "An admin has set it.")
    turns = sorted(filter(None, recent(project).values_list("turns", flat=True)[:RECENT_RUNS]))
    if len(turns) < RUNS_FOR_TURNS:
        return Limit(MAX_TURNS, "default", f"It is learned once {RUNS_FOR_TURNS} merged runs have counted their turns.")
    usual = turns[ceil(0.95 * len(turns)) - 1]
    limit = min(max(ceil(HEADROOM * usual / TURNS_STEP) * TURNS_STEP, FEWEST_TURNS), MOST_TURNS)
    return Limit(limit, "history", f"In 95% of {len(turns)} recent runs, no call took more than {usual} turns.")


def turns_for(job: Job, agent: Agent) -> int:
    """The history is of runs, and says nothing of other jobs."""
    if job.kind == Job.RUN and KINDS[agent.kind].counts_turns:
        return turn_limit(job.project).value or MAX_TURNS
    return job.project.settings.max_turns or MAX_TURNS


def split_size(project: Project) -> Limit:
    """The number of fixes that best parts the runs that went badly from those that went well."""
    if chosen := project.settings.split_at:
        return Limit(chosen, "admin", f"An admin has asked that contracts of {chosen} fixes or more be split.")
    rows = recent(project).values_list("fixes", "rounds", "overflowed")[:RECENT_RUNS]
    runs = [(fixes, rounds >= MANY_ROUNDS or overflowed) for fixes, rounds, overflowed in rows]
    best, widest = Limit(None, "default", "No size of contract has gone worse than the others so far."), 0.0
    for size in sorted({min(fixes, LARGEST_SPLIT) for fixes, _ in runs if fixes >= SMALLEST_SPLIT}):
        large, small = ([hard for fixes, hard in runs if (fixes >= size) == side] for side in (True, False))
        if min(len(large), len(small)) < RUNS_OF_A_SIZE:
            continue
        above, below = sum(large) / len(large), sum(small) / len(small)
        if above >= max(0.5, 2 * below) and above - below > widest:
            why = (
                f"Of {len(large)} recent runs with {size} fixes or more, {sum(large)} took {MANY_ROUNDS} rounds "
                f"or more or outgrew an agent. Of {len(small)} smaller ones, {sum(small)} did."
            )
            best, widest = Limit(size, "history", why), above - below
    return best


def reason_to_split(project: Project, fixes: int) -> str:
    """Why a contract with so many fixes is likely to be too large, if it is."""
    if fixes < (project.settings.split_at or SMALLEST_SPLIT):
        return ""
    size = split_size(project)
    return size.why if size.value and fixes >= size.value else ""
