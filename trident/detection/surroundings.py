"""The servers and variables that CI gives to the step that runs the tests."""

import re

from trident.detection.finding import Finding
from trident.detection.shell import Call
from trident.detection.workflows import Container, Job
from trident.sandbox.room import variable_problem
from trident.sandbox.services import USUAL_PORTS

IMAGES = {"postgres": r"postgres|postgis|pgvector|timescale", "redis": r"redis|valkey"}
LOGIN = {"user": "POSTGRES_USER", "password": "POSTGRES_PASSWORD", "database": "POSTGRES_DB"}
# These steer CI's own machine and its installers, or colour a log.
NOT_FOR_A_ROOM = re.compile(r"(GITHUB|GH|RUNNER|ACTIONS|PIP|UV|POETRY|NPM_CONFIG|CODECOV|COVERALLS)_.*|.*COLORS?", re.I)
# Agents get the variables too, and these would change how their own programs start.
LOADERS = re.compile(r"NODE_OPTIONS|BASH_ENV|(DY)?LD_.*")
CI_ONLY_VALUE = re.compile(r"[$`\x00]|/home/runner|/github/")


def adopt(found: Finding, job: Job, call: Call) -> None:
    variables = {
        name: value
        for name, value in call.env.items()
        if not (variable_problem(name) or NOT_FOR_A_ROOM.fullmatch(name) or CI_ONLY_VALUE.search(value))
        and not LOADERS.fullmatch(name)
        and len(value) < 1000
    }
    for container in job.containers:
        kind = next((kind for kind, images in IMAGES.items() if re.search(images, container.image)), None)
        if kind and kind not in found.services:
            found.services[kind] = _service(kind, container, call.env, variables)
            found.cite("services", job.source)
    if variables:
        found.variables |= variables
        found.cite("variables", job.source)


def _service(kind: str, container: Container, env: dict[str, str], variables: dict[str, str]) -> dict[str, object]:
    """The variables that say where it is move from `variables` into the service, since its port may differ."""
    service: dict[str, object] = {}
    if kind == "postgres":
        # The image names its database after its user.
        given = {"POSTGRES_DB": container.env.get("POSTGRES_USER", "postgres")} | container.env
        service = {
            key: value
            for key, name in LOGIN.items()
            if re.fullmatch(r"\w[\w-]{0,62}", value := given.get(name, ""), re.A)
        }
    mapped = re.fullmatch(r"(\d{4,5}):\d+(/tcp)?", "".join(container.ports[:1]))
    port = mapped[1] if mapped else str(USUAL_PORTS[kind])
    if 1024 <= int(port) <= 65535 and int(port) != USUAL_PORTS[kind]:
        service["port"] = int(port)
    host = re.escape(container.name)
    address = re.compile(rf"(?:(?<=@)|(?<=://))(?:(?:localhost|127\.0\.0\.1|{host}):{port}|{host})(?=[/?]|$)")
    assigned_port = re.compile(rf"\$\{{\{{\s*job\.services\.{host}\.ports\[[^}}]*\}}\}}")
    own = {}
    for name, written in env.items():
        value = assigned_port.sub(port, written)
        if "://" in value:
            moved = address.sub("127.0.0.1:{port}", value)
        elif "HOST" in name and value == container.name:
            moved = "127.0.0.1"
        else:
            moved = "{port}" if "PORT" in name and value == port else value
        if moved != value and not (variable_problem(name) or CI_ONLY_VALUE.search(moved)):
            own[name] = moved
            variables.pop(name, None)
    return service | ({"env": own} if own else {})


def adopt_first(found: Finding, jobs: list[Job], pattern: str) -> Call | None:
    """For the first call in the repository's root that matches."""
    for job in jobs:
        for call in job.calls:
            if not call.folder and re.match(pattern, call.text):
                adopt(found, job, call)
                return call
    return None


def source_of(jobs: list[Job], pattern: str) -> str:
    """The file that runs such a command, if any does."""
    return next((call.source for job in jobs for call in job.calls if re.match(pattern, call.text)), "")
