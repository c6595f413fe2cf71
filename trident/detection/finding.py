"""What one ecosystem proposes."""

import shlex
from dataclasses import dataclass, field

from trident.detection.files import Files
from trident.proofs.suggest import suggest


@dataclass
class Finding:
    ecosystem: str
    setup: list[str] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)
    test_one: str = ""
    format: str = ""
    services: dict[str, dict[str, object]] = field(default_factory=dict)
    components: dict[str, dict[str, object]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # By setting, the files that it came from.
    sources: dict[str, list[str]] = field(default_factory=dict)

    def cite(self, setting: str, *paths: str) -> None:
        self.sources.setdefault(setting, []).extend(filter(None, paths))

    def check(self, name: str, command: str, source: str) -> None:
        self.checks[name] = command
        self.cite("checks", source)

    def formats(self, command: str, suffix: str, source: str) -> None:
        """For a formatter that would try to read any file that it is given."""
        self.format = f'for file in {{files}}; do case "$file" in *.{suffix}) {command} "./$file";; esac; done'
        self.cite("format", source)

    def suggested(self, files: Files, *runners: str, folder: str = "") -> str:
        """A `test_one` for the first of these runners that the folder uses."""
        commands = "\n".join([*self.setup, *self.checks.values()])
        offered = {each.runner: each.command for each in suggest(files.mirror, files.commit, commands, folder)}
        return next((offered[runner] for runner in runners if runner in offered), "")


def inside(folder: str, command: str) -> str:
    return f"cd {shlex.quote(f'./{folder}' if folder.startswith('-') else folder)} && {command}" if folder else command
