"""What a step asks for: a bench to work at, and the processes to run there."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from trident.agents.prompt import Prompt
from trident.context.budget import Fitted
from trident.jobs.models import Checkout
from trident.projects.models import Agent
from trident.projects.settings import Settings
from trident.supplies.secrets import Secrets


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Setup:
    command: str
    commit: str
    # `commit` is on the target branch, so no agent has had a hand in what runs.
    trusted: bool


@dataclass(frozen=True)
class Bench:
    lane: Checkout.Lane
    commit: str
    # What the target branch's name stands for inside the room.
    start: str
    # While this stays the same, the checkout keeps its ignored files. Otherwise it is cleared and set up again.
    mark: str
    setup: Setup | None = None
    # `commit` may hold the markers of a merge, which the room is then in the middle of.
    has_conflicts: bool = False

    def with_trust(self, trusted: bool) -> "Bench":
        return replace(self, setup=self.setup and replace(self.setup, trusted=trusted))


@dataclass(frozen=True)
class AgentOrder:
    key: str
    role: str
    agent: Agent
    schema: type[BaseModel]
    # Given what went wrong with the try before, if anything did.
    prompt: Callable[[str], Prompt]
    contract: dict[str, object] | None = None
    fix_ids: tuple[str, ...] = ()
    # Files for the agent's home, by relative path.
    files: Callable[[], Mapping[str, bytes]] = dict

    def prompt_for(self, settings: Settings, trouble: str, secrets: Secrets) -> Fitted:
        """Masked first, since a cut could go through a secret."""
        parts = [replace(part, text=secrets.mask(part.text)) for part in self.prompt(trouble).parts]
        return Prompt.of(parts).within(settings.prompt_tokens)


@dataclass(frozen=True)
class CommandOrder:
    key: str
    role: str
    name: str
    command: str
    # A folder of the checkout whose files are kept afterwards.
    artifacts: str = ""
    # Values that the command needs, which must never become shell text.
    env: Mapping[str, str] = field(default_factory=dict)


Order = AgentOrder | CommandOrder
