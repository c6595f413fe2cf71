"""Python projects, Django's among them."""

import re
import shlex

from trident.detection.files import Files, table
from trident.detection.finding import Finding
from trident.detection.make import Makefile
from trident.detection.python import pip, poetry, runners, tox, uv
from trident.detection.python.install import ACTIVE, Install, interpreter
from trident.detection.workflows import Job

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements/base.txt", "manage.py")
LINTERS = {"lint": r"ruff check|flake8", "format": r"(ruff format|black) .*--check", "types": r"mypy"}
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
    _add_linters(found, install, jobs)
    if "postgres" not in found.services and install.has(r"psycopg[\w-]*") and install.has("django"):
        found.services["postgres"] = {}
        found.cite("services", "the dependency on psycopg")
    return found


def _add_linters(found: Finding, install: Install, jobs: list[Job]) -> None:
    for call in (call for job in jobs for call in job.calls if not call.folder and call.is_literal):
        argv = runners.unwrapped(call.argv, "ruff|flake8|black|mypy")
        command = shlex.join(argv)
        name = next((name for name, pattern in LINTERS.items() if re.match(pattern, command)), None)
        if not name or name in found.checks or not install.has(argv[0]) or CANNOT_FAIL.search(command):
            continue
        # The others pass over a virtual environment by themselves.
        found.check(name, ACTIVE + command + (" --extend-exclude=.venv" if argv[0] == "flake8" else ""), call.source)
        if name == "format":
            found.formats(f".venv/bin/{FORMATTERS[argv[0]]}", "py", call.source)
