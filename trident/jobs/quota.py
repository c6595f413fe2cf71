"""An agent that has reached its usage limit gets no work until the reset. Its fallback may do the work meanwhile."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.utils import timezone

from trident.accounts.clock import stamp
from trident.jobs.models import Attempt, Hold, Job
from trident.jobs.waiting import wait
from trident.projects.models import Agent

# When the CLI names no reset, or one that cannot be right, one try after this long finds out.
UNKNOWN_RESET = timedelta(minutes=30)
LONGEST_WAIT = timedelta(days=32)
SHORTEST_WAIT = timedelta(seconds=1)


def note_limit(attempt: Attempt, reset: datetime | None) -> None:
    """A limit from before the agent was last saved may have been another account's."""
    assert attempt.ended is not None
    if reset is None or not attempt.created - timedelta(minutes=1) < reset < attempt.ended + LONGEST_WAIT:
        reset = attempt.ended + UNKNOWN_RESET
    agent = Agent.objects.filter(pk=attempt.agent_id or 0).exclude(changed__gt=attempt.created)
    agent.update(limited_until=max(reset, attempt.ended + SHORTEST_WAIT))


def available(job: Job, agent: Agent, beside: Collection[int]) -> Agent:
    """The agent, or else its fallback, unless that is among those `beside` it: no one gives two of the reviews."""
    if not agent.is_limited:
        return agent
    fallback = agent.fallback if agent.fallback_id not in beside else None
    if fallback is None or fallback.is_limited:
        until = min(each.limited_until for each in (agent, fallback) if each and each.limited_until)
        reason = f"{agent.name} has reached its usage limit. The work goes on at {stamp(until)}."
        wait(job, Hold.Kind.QUOTA, reason, until=until)
    return fallback


def look_again(agent: Agent) -> None:
    """After a change to an agent, which may have brought another account or a fallback."""
    Agent.objects.filter(pk=agent.pk).update(limited_until=None)
    Hold.objects.filter(kind=Hold.Kind.QUOTA).update(until=timezone.now())
