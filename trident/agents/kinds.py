"""The kinds of agent, by name."""

from trident.agents.claude import Claude
from trident.agents.codex import Codex
from trident.agents.command import Command
from trident.agents.gemini import Gemini
from trident.agents.opencode import Opencode
from trident.agents.protocol import Fault, Invocation, Kind, Profile, Reply, Task, Upstream, Usage

__all__ = ["KINDS", "Fault", "Invocation", "Kind", "Profile", "Reply", "Task", "Upstream", "Usage"]

KINDS: dict[str, Kind] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": Opencode(),
    "command": Command(),
}
