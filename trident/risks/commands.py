"""What a project's commands run: the scripts that they call, and the scripts that those call."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from trident.risks.request import Request

INTERPRETER = re.compile(r"(?:(?:ba|z|da)?sh|source|\.|python[\d.]*|node|tsx|ts-node|bun|deno|ruby|perl|php)\Z")
# Words after which the program is still to come.
PREFIX = re.compile(
    r"(?:\w+=.*|-.*|\d+|env|exec|time|timeout|nice|uv|poetry|pdm|npx|run|if|then|else|do|!|cross-env)\Z"
)
PACKAGE_MANAGERS = {"npm", "yarn", "pnpm", "bun", "npm-run-all", "run-s", "run-p"}
TASK_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "pre-commit": (".pre-commit-config.yaml",),
    "rake": ("Rakefile",),
}
MAX_DEPTH = 4


@dataclass
class Called:
    files: set[str] = field(default_factory=set)
    # The names of scripts in package.json.
    scripts: set[str] = field(default_factory=set)


def called_directly(commands: list[str]) -> Called:
    called = Called()
    for folder, program, arguments in (each for command in commands for each in _calls(command)):
        name, operands = posixpath.basename(program), [word for word in arguments if not word.startswith("-")]
        files = [program, *TASK_FILES.get(name, ())]
        if name in PACKAGE_MANAGERS:
            called.scripts.update(f"{when}{word}" for word in operands for when in ("", "pre", "post"))
        if INTERPRETER.match(name) and operands:
            module = operands[0].replace(".", "/")
            files += [f"{module}.py", f"{module}/__main__.py"] if "-m" in arguments[:3] else []
            files += [] if "--test" in arguments or "--check" in arguments else operands[:1]
            if "-c" in arguments:
                called.files |= called_directly([" ".join(operands)]).files
        called.files.update(posixpath.normpath(posixpath.join(folder, each)) for each in files)
    return called


def called_by(request: Request) -> Called:
    """As the scripts were before the change."""
    called, commands = Called(), list(request.commands)
    for _ in range(MAX_DEPTH):
        found = called_directly(commands)
        files, scripts = found.files - called.files, found.scripts - called.scripts
        called.files |= files
        called.scripts |= scripts
        contents = dict(request.read_before([*files, "package.json"])) if files or scripts else {}
        package = contents.pop("package.json", b"{}")
        commands = [content.decode(errors="replace") for path, content in contents.items() if _is_shell(path)]
        with suppress(ValueError, AttributeError, RecursionError):
            commands += [str(line) for name, line in json.loads(package).get("scripts", {}).items() if name in scripts]
    return called


def _is_shell(path: str) -> bool:
    return posixpath.splitext(path)[1] in ("", ".sh", ".bash", ".yml", ".yaml")


def _calls(command: str) -> Iterator[tuple[str, str, list[str]]]:
    """The folder, program and arguments of each simple command."""
    folder = ""
    for part in re.split(r"[;&|\n()`]", command):
        words = [word.strip("\"'@") for word in part.split()]
        at = next((index for index, word in enumerate(words) if not PREFIX.match(word)), None)
        if at is None or words[at].startswith("#"):
            continue
        if words[at] == "cd":
            folder = next((word for word in words[at + 1 : at + 2] if "$" not in word), "")
        else:
            yield folder, words[at], words[at + 1 :]
