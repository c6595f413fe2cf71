"""Python projects, Django's among them."""

import re
import shlex

from trident.detection.files import Files, dig, table
from trident.detection.finding import Finding
from trident.detection.make import Makefile
from trident.detection.python import pip, poetry, runners, tox, uv
from trident.detection.python.install import ACTIVE, Install, interpreter
from trident.detection.shell import Call
from trident.detection.workflows import Job

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements/base.txt", "manage.py")
LINTERS = {
    "lint": r"ruff check|flake8",
    "format": r"(ruff format|black) .*--check",
    "types": r"mypy",
    "imports": r"lint-imports",
}
PACKAGES = {"lint-imports": "import-linter"}
# Those that need no arguments, by their place in pyproject.toml's `tool` table.
CONFIGURED = {("ruff",): "ruff check .", ("mypy", "files"): "mypy", ("importlinter",): "lint-imports"}
CANNOT_FAIL = re.compile(r"--(fix|exit-zero|version)")
FORMATTERS = {"ruff": "ruff format --quiet --force-exclude", "black": "black --quiet"}


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not (files.first(*MANIFESTS) and any(path.endswith(".py") for path in files.sizes)):
        return None
    environment = tox.read(files)
    ci = "\n".join(call.text for job in jobs for call in job.calls if not call.folder)
    choice, python = interpreter(files)
    if "uv.lock" in files:
        install = uv.install(files, ci, python)
    elif "poetry.lock" in files or table(files.toml("pyproject.toml"), "tool", "poetry"):
        install = poetry.install(files, ci, python)
    else:
        install = pip.install(files, ci, python, environment)
    found = Finding("Python", [*choice, *install.commands])
    found.cite("setup", *install.sources)
    makefile = Makefile(files)
    by_hand = [Job(environment.source, environment.calls, []), Job(makefile.path, makefile.calls("test", {}), [])]
    runners.add_tests(found, files, install, [*jobs, *by_hand])
    _add_linters(found, install, [call for job in jobs for call in job.calls] if jobs else _configured(files))
    if "postgres" not in found.services and install.has("django") and _needs_postgresql(files, install):
        found.services["postgres"] = {}
        found.cite("services", "the dependency on psycopg")
    return found


def _needs_postgresql(files: Files, install: Install) -> bool:
    """A project that offers the driver as an extra named for it also runs without."""
    extras = table(files.toml("pyproject.toml"), "project", "optional-dependencies")
    return install.has(r"psycopg[\w-]*") and not any(re.match("postgres|psycopg|pg", name) for name in extras)


def _configured(files: Files) -> list[Call]:
    """With no CI to read, the linters' own settings say which of them the project keeps to."""
    tools = table(files.toml("pyproject.toml"), "tool")
    return [Call(command.split(), "pyproject.toml") for place, command in CONFIGURED.items() if dig(tools, *place)]


def _add_linters(found: Finding, install: Install, calls: list[Call]) -> None:
    for call in (call for call in calls if not call.folder and call.is_literal):
        argv = runners.unwrapped(call.argv, "ruff|flake8|black|mypy|lint-imports")
        command = shlex.join(argv)
        name = next((name for name, pattern in LINTERS.items() if re.match(pattern, command)), None)
        if not name or name in found.checks or CANNOT_FAIL.search(command):
            continue
        if not install.has(PACKAGES.get(argv[0], argv[0])):
            continue
        # The others pass over a virtual environment by themselves.
        found.check(name, ACTIVE + command + (" --extend-exclude=.venv" if argv[0] == "flake8" else ""), call.source)
        if name == "format":
            found.formats(f".venv/bin/{FORMATTERS[argv[0]]}", "py", call.source)
