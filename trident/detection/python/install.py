"""What pip, uv and Poetry have in common: each fills `.venv`, with a Python that the project accepts."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from trident.detection.files import Files, word

# Tests often start the project's own programs.
ACTIVE = ". .venv/bin/activate && "
TOOLS = "~/.local/share/python-tools"
FOR_TESTS = re.compile(r"tests?|testing|dev|develop|development")
# Trident's host has at least this one.
OLDEST_MINOR = 11


@dataclass(frozen=True)
class Install:
    commands: list[str]
    sources: list[str]
    # The parts of the manifests that name what gets installed.
    declared: list[object]
    # Installs more packages into the same environment.
    adder: str = ".venv/bin/pip install"

    def has(self, package: str) -> bool:
        return any(re.search(rf"(?im)(^|['\" ]){package}(?![\w.-])", str(each)) for each in self.declared)


def interpreter(files: Files) -> tuple[list[str], str]:
    """The commands that find it, and the word that runs it."""
    project = files.toml("pyproject.toml")
    accepted = word(project, "project", "requires-python") or word(project, "tool", "poetry", "dependencies", "python")
    least = re.search(r"(?<![<!])[=^~>] ?3\.(\d\d?)\b", accepted)
    pinned = re.match(r"\s*3\.(\d\d?)\b", files.text(".python-version"))
    if not (wanted := pinned or (least if least and int(least[1]) > OLDEST_MINOR else None)):
        return [], "python3"
    # pyenv keeps the versions that are not active off PATH.
    pyenv = f'for bin in "${{PYENV_ROOT-}}"/versions/3.{wanted[1]}.*/bin; do PATH="$bin:$PATH"; done'
    return [pyenv], f'"$(command -v python3.{wanted[1]} || echo python3)"'


def tool(python: str, requirement: str) -> list[str]:
    return [f"{python} -m venv {TOOLS}", f"{TOOLS}/bin/pip install --quiet {shlex.quote(requirement)}"]


def wanted(offered: Iterable[str], asked: list[str]) -> list[str]:
    """Of a project's extras or groups, those that are asked for and those that are named for tests."""
    return [name for name in offered if name in asked or FOR_TESTS.fullmatch(name)]


def has_package(files: Files) -> bool:
    project = files.toml("pyproject.toml")
    name = (word(project, "project", "name") or word(project, "tool", "poetry", "name")).replace("-", "_")
    return bool(files.first(f"{name}/__init__.py", f"src/{name}/__init__.py"))
