"""The kinds of agent, by name. By default the first that is ready plans and builds."""

from trident.agents.kind import Kind
from trident.agents.kinds import claude, codex, command, gemini, opencode
from trident.agents.protocol import Fault, Invocation, Profile, Reply, Task, Upstream, Usage

__all__ = [
    "KINDS",
    "RELEASES",
    "SUBSCRIPTIONS",
    "Fault",
    "Invocation",
    "Profile",
    "Reply",
    "Task",
    "Upstream",
    "Usage",
    "labels",
]

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (claude.Claude(), codex.Codex(), gemini.Gemini(), opencode.Opencode(), command.Command())
}
RELEASES = {name: kind.release for name, kind in KINDS.items() if kind.release}
SUBSCRIPTIONS = {name: kind.subscription for name, kind in KINDS.items() if kind.subscription}


def labels() -> dict[str, str]:
    """The choices of a model's field. As a function, they can grow without a migration."""
    return {name: kind.label for name, kind in KINDS.items()}
