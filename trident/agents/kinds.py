"""The kinds of agent, by name."""

from trident.agents.command import Command
from trident.agents.protocol import Fault, Invocation, Kind, Profile, Reply, Task, Upstream, Usage

__all__ = ["KINDS", "Fault", "Invocation", "Kind", "Profile", "Reply", "Task", "Upstream", "Usage"]

KINDS: dict[str, Kind] = {"command": Command()}
