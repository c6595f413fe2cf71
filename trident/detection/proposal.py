"""The findings of every ecosystem, as one project's settings."""

from dataclasses import dataclass, field

from trident.detection import go
from trident.detection.files import Files
from trident.proofs.suggest import suggest
from trident.vcs.mirror import Mirror


@dataclass(frozen=True)
class Proposal:
    # What `Commands.parse` accepts. Empty when nothing is recognised.
    settings: dict[str, object] = field(default_factory=dict)
    # Not secret, and meant for set-up, checks and agents alike.
    variables: dict[str, str] = field(default_factory=dict)
    # A sentence for each key of `settings`, and for "variables".
    reasons: dict[str, str] = field(default_factory=dict)


def propose(mirror: Mirror, commit: str) -> Proposal:
    if not (found := go.find(Files(mirror, commit))):
        return Proposal()
    test_one = next(each.command for each in suggest(mirror, commit) if each.runner == "Go")
    settings: dict[str, object] = {"setup": "\n".join(found.setup), "checks": found.checks, "test_one": test_one}
    return Proposal(settings, {}, dict.fromkeys(settings, "From go.mod."))
