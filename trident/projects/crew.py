"""Which agents plan, build and review for a project."""

from dataclasses import dataclass
from typing import Self

from django.core.exceptions import ValidationError

from trident.agents.kinds import KINDS
from trident.projects.models import Agent
from trident.projects.settings import Settings, Specialist


@dataclass(frozen=True)
class Crew:
    planner: Agent
    builder: Agent
    reviewers: list[Agent]
    specialists: list[tuple[Specialist, Agent]]

    @property
    def agents(self) -> list[Agent]:
        """Each once."""
        specialists = (agent for _, agent in self.specialists)
        return list(dict.fromkeys([self.planner, self.builder, *self.reviewers, *specialists]))

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """By default the first ready agent plans and builds, and the first of each vendor reviews."""
        agents = {agent.name: agent for agent in Agent.objects.all()}
        _require_named(settings, agents)
        # An agent that is signed out keeps its place, so that its runs wait instead of going without its review.
        ready = [agent for agent in agents.values() if (agent.is_ready or agent.subscribes) and not agent.scripted]
        first_of_vendor: dict[str, str] = {}
        for agent in sorted(ready, key=lambda agent: list(KINDS).index(agent.kind)):
            first_of_vendor.setdefault(agent.vendor, agent.name)
        defaults = list(first_of_vendor.values())
        builder = settings.builder or next(iter(defaults), None)
        reviewers = settings.reviewers or defaults
        if not builder or not reviewers:
            raise ValidationError("No agent is ready. An admin adds one, with its key or subscription, in Settings.")
        return cls(
            agents[settings.planner or builder],
            agents[builder],
            [agents[name] for name in dict.fromkeys(reviewers)],
            [(each, agents[each.agent]) for each in settings.specialists],
        )


def require_agents(settings: Settings) -> None:
    _require_named(settings, {agent.name: agent for agent in Agent.objects.all()})


def named_agents(settings: Settings) -> list[tuple[str, str]]:
    """Each setting that names an agent, with that name."""
    named = [("planner", settings.planner), ("builder", settings.builder)]
    named += [("reviewers", name) for name in settings.reviewers or []]
    named += [("specialists", each.agent) for each in settings.specialists]
    return [(key, name) for key, name in named if name is not None]


def _require_named(settings: Settings, agents: dict[str, Agent]) -> None:
    known = f"The agents are: {', '.join(agents)}." if agents else "No agent has been added yet."
    unknown = {
        key: f"{key}: there is no agent named “{name}”. {known}"
        for key, name in named_agents(settings)
        if name not in agents
    }
    if unknown:
        raise ValidationError(dict(unknown.items()))
