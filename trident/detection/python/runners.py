"""The command that runs a Python project's tests."""

import os
import re
import shlex
from dataclasses import replace
from itertools import pairwise

from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.python.install import ACTIVE, Install
from trident.detection.shell import Call
from trident.detection.surroundings import adopt
from trident.detection.workflows import Job

TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests)\.py")
DJANGO = r"django(-admin)?|(.*/)?manage\.py"
RUNNERS = rf"py\.?test|unittest|(.*/)?run_?tests\.py|{DJANGO}"
MODULES = {"py.test": "pytest", "django-admin": "django"}
WRAPPERS = r"uvx?|pipx|poetry|pipenv|pdm|coverage|(.*/)?python[\d.]*"
NAMES_A_PACKAGE = {"--with", "--group", "--source"}
RUNS_NO_TEST = {"--version", "--collect-only", "--help"}
# Django's commands that only write files, which its tests then read.
PREPARATIONS = {"collectstatic", "compilemessages"}
# Reports, coverage and parallel workers are CI's own concern, and may need plugins that only it installs.
WITH_A_VALUE = re.compile(r"--(cov(-report|-config|-fail-under)?|junit-?xml|numprocesses|dist|parallel|color)|-n")
FOR_CI = re.compile(rf"({WITH_A_VALUE.pattern})(=.*)?|--cov-\w+|--no-?input|-n\w+|-v+|--verbose")


def add_tests(found: Finding, files: Files, install: Install, jobs: list[Job]) -> None:
    if not (call := _from_scripts(found, files, jobs) or _usual(files, install)):
        return
    program, arguments = _as_python(call.argv), _for_a_room(call.argv[1:])
    if re.fullmatch(DJANGO, call.argv[0]):
        program, arguments = [*program, "test", "--noinput"], arguments[1:]
    if not replace(call, argv=arguments).is_literal:
        arguments = []
    if "pytest" in program:
        # A submodule's own tests belong to another project, with other dependencies.
        arguments += [f"--ignore={os.fsdecode(path)}" for path in files.mirror.pins(files.commit)]
        if not install.has(r"pytest[\w-]*"):
            found.setup.append(f"{install.adder} pytest")
    found.check("tests", ACTIVE + shlex.join([*program, *arguments]), call.source)
    runner = "pytest" if "pytest" in program else "Django" if "manage.py" in program else ""
    settings = re.search(r"--(settings|ds)[= ][\w.]+", " ".join(arguments))
    found.test_one = ACTIVE + (found.suggested(files, runner) or f"{shlex.join(program)} {{test}}")
    found.test_one += f" {settings[0]}" if settings else ""
    found.cite("test_one", call.source)


def unwrapped(argv: list[str], programs: str) -> list[str]:
    """`uv run coverage run -m pytest -x` is `pytest -x`. Empty if it runs none of the programs."""
    argv = [each.removeprefix(".venv/bin/") for each in argv]
    if re.fullmatch(f"{WRAPPERS}|{programs}", argv[0]) and not {"install", "add"} & set(argv):
        for index, (before, each) in enumerate(pairwise(["", *argv])):
            if re.fullmatch(programs, each) and before not in NAMES_A_PACKAGE:
                return argv[index:]
    return []


def _from_scripts(found: Finding, files: Files, jobs: list[Job]) -> Call | None:
    """The first command that runs tests. What its job does for it goes into `found`."""
    for job in jobs:
        preparations: list[str] = []
        for call in (call for call in job.calls if not call.folder):
            if job.containers and unwrapped(call.argv, "tox|nox"):
                adopt(found, job, call)
            argv = unwrapped(call.argv, RUNNERS)
            if not argv or RUNS_NO_TEST & set(argv):
                continue
            if argv[0].endswith(".py") and argv[0].removeprefix("./") not in files:
                continue
            if not re.fullmatch(DJANGO, argv[0]) or argv[1:2] == ["test"]:
                adopt(found, job, call)
                found.setup += preparations
                found.cite("setup", call.source if preparations else "")
                return replace(call, argv=argv)
            if PREPARATIONS & set(argv[1:2]) and call.is_literal:
                preparations.append(f".venv/bin/{shlex.join([*_as_python(argv), *argv[1:]])}")
    return None


def _usual(files: Files, install: Install) -> Call | None:
    if "manage.py" in files and not install.has("pytest(-django)?"):
        return Call(["manage.py", "test"], "manage.py")
    has_tests = any(TEST_FILE.fullmatch(path) for path in files.sizes)
    return Call(["pytest"], "the names of the test files") if has_tests else None


def _as_python(argv: list[str]) -> list[str]:
    return ["python", argv[0]] if argv[0].endswith(".py") else ["python", "-m", MODULES.get(argv[0], argv[0])]


def _for_a_room(arguments: list[str]) -> list[str]:
    kept = []
    for before, each in pairwise(["", *arguments]):
        is_a_value = (WITH_A_VALUE.fullmatch(before) and each[:1] != "-") or (before == "-v" and each.isdigit())
        if not (is_a_value or FOR_CI.fullmatch(each)):
            kept.append(each)
    return kept
