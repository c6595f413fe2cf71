"""The findings of every ecosystem, as one project's settings."""

from dataclasses import dataclass, field

from django.core.exceptions import ValidationError

from trident.detection import go, make, maven, node, python, rust, workflows
from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.projects.settings import Commands
from trident.vcs.mirror import Mirror

# A package.json beside another manifest is usually for a front end or for tools, so Node comes last.
ECOSYSTEMS = (python.find, go.find, rust.find, maven.find, node.find)


@dataclass(frozen=True)
class Proposal:
    # What `Commands.parse` accepts. Empty when nothing is recognised.
    settings: dict[str, object] = field(default_factory=dict)
    # Not secret, and meant for set-up, checks and agents alike.
    variables: dict[str, str] = field(default_factory=dict)
    # A sentence for each key of `settings`, and for "variables".
    reasons: dict[str, str] = field(default_factory=dict)


def propose(mirror: Mirror, commit: str) -> Proposal:
    findings = _findings(Files(mirror, commit))
    proposed = {
        "setup": "\n".join(command for each in findings for command in each.setup),
        "checks": {
            f"{each.ecosystem} {name}" if len(findings) > 1 else name: command
            for each in findings
            for name, command in each.checks.items()
        },
        "test_one": next((each.test_one for each in findings if each.test_one), ""),
        "format": "\n".join(each.format for each in findings if each.format),
        "services": {name: service for each in reversed(findings) for name, service in each.services.items()},
        # Beside another ecosystem too, since the project's own checks always run.
        "components": {name: component for each in findings for name, component in each.components.items()},
    }
    settings: dict[str, object] = {key: value for key, value in proposed.items() if value and _is_valid(key, value)}
    variables = {name: value for each in reversed(findings) for name, value in each.variables.items()}
    explained = [*settings, *(["variables"] if variables else [])]
    return Proposal(settings, variables, {key: _reason(key, findings) for key in explained})


def _findings(files: Files) -> list[Finding]:
    """An ecosystem with nothing to check counts only where no other has anything."""
    jobs = workflows.jobs(files)
    found = [finding for find in ECOSYSTEMS if (finding := find(files, jobs))]
    if not any("tests" in each.checks or each.components for each in found) and (last_resort := make.find(files)):
        return [*found, last_resort]
    return [each for each in found if each.checks or each.components] or found


def _is_valid(key: str, value: object) -> bool:
    try:
        Commands.parse({key: value})
    except ValidationError:  # Such as a command that is past the limit on length.
        return False
    return True


def _reason(key: str, findings: list[Finding]) -> str:
    paths = dict.fromkeys(path for each in findings for path in each.sources.get(key, []))
    return f"From {', '.join(paths)}." if paths else "For the test runner that the checks use."
