"""Which agents plan, build and review for a project."""

from collections.abc import Iterable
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
    def of(cls, settings: Settings, agents: dict[str, Agent] | None = None) -> Self:
        """A caller with many projects to ask about gives all `agents`, by name."""
        names_all = bool(settings.builder and settings.reviewers)
        agents = agents or _by_name(settings if names_all else None)
        _require_named(settings, agents)
        defaults = [] if names_all else _first_of_each_vendor(agents.values())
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
    _require_named(settings, _by_name(settings))


def named_agents(settings: Settings) -> list[tuple[str, str]]:
    """Each setting that names an agent, with that name."""
    named = [("planner", settings.planner), ("builder", settings.builder)]
    named += [("reviewers", name) for name in settings.reviewers or []]
    named += [("specialists", each.agent) for each in settings.specialists]
    return [(key, name) for key, name in named if name is not None]


def _by_name(named_in: Settings | None) -> dict[str, Agent]:
    agents = Agent.objects.all()
    if named_in:
        agents = agents.filter(name__in=[name for _, name in named_agents(named_in)])
    return {agent.name: agent for agent in agents}


def _first_of_each_vendor(agents: Iterable[Agent]) -> list[str]:
    """By default these review, and the first of them plans and builds."""
    # An agent that is signed out keeps its place, so that its runs wait instead of going without its review.
    ready = [agent for agent in agents if (agent.is_ready or agent.subscribes) and not agent.scripted]
    first: dict[str, str] = {}
    for agent in sorted(ready, key=lambda agent: list(KINDS).index(agent.kind)):
        first.setdefault(agent.vendor, agent.name)
    return list(first.values())


def _require_named(settings: Settings, agents: dict[str, Agent]) -> None:
    if unknown := {key: name for key, name in named_agents(settings) if name not in agents}:
        names = ", ".join(Agent.objects.values_list("name", flat=True))
        known = f"The agents are: {names}." if names else "No agent has been added yet."
        raise ValidationError(
            {key: f"{key}: there is no agent named “{name}”. {known}" for key, name in unknown.items()}
        )
