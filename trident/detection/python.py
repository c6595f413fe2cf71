"""Python projects, Django's among them: how their tests and linters are run."""

import re
import shlex
from dataclasses import replace

from trident.detection import python_setup, tox
from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.make import Makefile
from trident.detection.python_setup import Install
from trident.detection.surroundings import adopt
from trident.detection.workflows import Job

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements/base.txt", "manage.py")
# Tests often start the project's own programs.
ACTIVE = ". .venv/bin/activate && "
TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|tests)\.py")
RUNNER = re.compile(r"py\.?test|unittest|django(-admin)?|(.*/)?(manage|run_?tests)\.py")
WRAPPER = re.compile(r"(uvx?|pipx|poetry|pipenv|pdm|coverage|(.*/)?python[\d.]*)$")
# Reports, coverage and parallel workers are CI's own concern, and may need plugins that only it installs.
FOR_CI = re.compile(
    r"--(cov|junit|numprocesses|dist|parallel|color|durations|no-?input)[\w-]*(=.*)?|-n\w*|-v+|--verbose"
)
TAKES_A_VALUE = re.compile(
    r"--(cov(-report|-config|-fail-under)?|junit-?xml|numprocesses|dist|parallel|color|durations)|-n"
)
LINTERS = {
    "lint": r"ruff check|flake8",
    "format": r"(ruff format|black) .*--(check|diff)",
    "types": r"mypy",
}


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not (files.first(*MANIFESTS) and any(path.endswith(".py") for path in files.sizes)):
        return None
    environment = tox.read(files)
    install = python_setup.install(files, jobs, environment)
    found = Finding("Python", install.commands)
    found.cite("setup", *install.sources)
    local = [Job(environment.source, environment.calls, []), Job("Makefile", Makefile(files).calls("test", {}), [])]
    argv, source = _from_scripts(found, files, [*jobs, *local]) or _usual(files, install)
    if argv:
        _tests(found, files, install, argv, source)
    for name, pattern in LINTERS.items():
        for call in (call for job in jobs for call in job.calls if not call.folder and call.is_literal):
            command = shlex.join(_unwrapped(call.argv, re.compile("ruff|flake8|black|mypy")))
            if re.match(pattern, command) and install.has(command.split()[0]) and "--fix" not in command:
                found.check(name, ACTIVE + command, call.source)
                break
    for formatter in ("ruff format", "black"):
        if formatter in found.checks.get("format", ""):
            found.formats(
                f".venv/bin/{formatter} --quiet" + " --force-exclude" * ("ruff" in formatter), "py", "the format check"
            )
    return found


def _from_scripts(found: Finding, files: Files, jobs: list[Job]) -> tuple[list[str], str] | None:
    """The first command that runs tests. A job that leaves that to tox or nox still has the servers."""
    for job in jobs:
        for call in job.calls if job.containers else []:
            if _unwrapped(call.argv, re.compile("tox|nox")):
                adopt(found, job, call)
        for call in job.calls:
            argv = _unwrapped(call.argv, RUNNER)
            if call.folder or not argv or (argv[0].endswith(".py") and argv[0].removeprefix("./") not in files):
                continue
            if re.search("manage|django", argv[0]) and argv[1:2] != ["test"]:
                continue
            adopt(found, job, call)
            argv = _for_a_room(argv)
            return (argv if replace(call, argv=argv).is_literal else argv[: 1 + (argv[1:2] == ["test"])]), call.source
    return None


def _usual(files: Files, install: Install) -> tuple[list[str], str]:
    tests = [path for path in files.sizes if TEST_FILE.fullmatch(path)]
    manage = min((path for path in files.sizes if re.fullmatch(r"([^/]+/)?manage\.py", path)), key=len, default="")
    if manage == "manage.py" and not install.has("pytest(-django)?"):
        return [manage, "test"], manage
    return (["pytest"], tests[0]) if tests else ([], "")


def _tests(found: Finding, files: Files, install: Install, argv: list[str], source: str) -> None:
    runner, *arguments = argv
    program = (
        [runner]
        if runner.endswith(".py")
        else ["-m", {"py.test": "pytest", "django-admin": "django"}.get(runner, runner)]
    )
    if arguments[:1] == ["test"] and runner != "pytest":
        program, arguments = [*program, arguments[0], "--noinput"], arguments[1:]
    found.check("tests", ACTIVE + shlex.join(["python", *program, *arguments]), source)
    if "pytest" in program and not install.has(r"pytest[\w-]*"):
        found.setup.append(f"{install.adder} pytest")
    settings = re.search(r" --(settings|ds)[= ][\w.]+", " " + " ".join(arguments))
    suggested = (
        found.suggested(files, "pytest" if "pytest" in program else "Django")
        if {"pytest", "manage.py"} & set(program)
        else ""
    )
    found.test_one = (
        ACTIVE + (suggested or f"python {shlex.join(program)} {{test}}") + (settings[0] if settings else "")
    )
    found.cite("test_one", source)
    if "postgres" not in found.services and install.has(r"psycopg[\w-]*") and install.has("django"):
        found.services["postgres"] = {}
        found.cite("services", "the dependency on psycopg")


def _unwrapped(argv: list[str], programs: re.Pattern[str]) -> list[str]:
    """`uv run coverage run -m pytest -x` is `pytest -x`. Empty if it runs none of the programs."""
    if not (WRAPPER.match(argv[0]) or programs.fullmatch(argv[0].removeprefix(".venv/bin/"))) or {
        "install",
        "add",
    } & set(argv):
        return []
    for index, each in enumerate(argv):
        if programs.fullmatch(name := each.removeprefix(".venv/bin/")) and argv[index - 1] not in (
            "--with",
            "--group",
            "--source",
        ):
            return [name, *argv[index + 1 :]]
    return []


def _for_a_room(argv: list[str]) -> list[str]:
    return [
        each
        for before, each in zip(["", *argv], argv, strict=False)
        if not FOR_CI.fullmatch(each)
        and not ((TAKES_A_VALUE.fullmatch(before) or (before == "-v" and each.isdigit())) and not each.startswith("-"))
    ]
