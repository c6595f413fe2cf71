"""What one ecosystem proposes for one folder."""

import shlex
from dataclasses import dataclass, field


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


def inside(folder: str, command: str) -> str:
    return f"cd {shlex.quote(f'./{folder}' if folder.startswith('-') else folder)} && {command}" if folder else command
