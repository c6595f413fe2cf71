"""The servers that a project's tests need. Each attempt starts its own, inside its room."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic_core import PydanticCustomError

from trident.sandbox.addresses import Endpoint
from trident.sandbox.room import RELAY_PORT, Server, variable_problem

Kind = Literal["postgres", "redis"]
KIND_BY_NAME: dict[str, Kind] = {"postgres": "postgres", "postgresql": "postgres", "redis": "redis"}
USUAL_PORTS = {"postgres": 5432, "redis": 6379}

# Debian, Red Hat and Homebrew all keep the server's programs off PATH.
FIND_POSTGRES = """\
for bin in $(ls -d /usr/{lib/postgresql/,pgsql-}*/bin /{opt/homebrew,usr/local}/opt/postgresql*/bin 2>/dev/null |
    sort -rV); do PATH=$PATH:$bin; done
command -v initdb >/dev/null || { echo "PostgreSQL's server is not installed on Trident's host."; exit 1; }
"""
START_POSTGRES = """\
initdb -D "$SERVICE_DIR" -U {user} -A trust -E UTF8 --no-sync >/dev/null
[ {database} = postgres ] ||
    echo 'CREATE DATABASE "{database}"' | postgres --single -F -D "$SERVICE_DIR" postgres >/dev/null
exec postgres -D "$SERVICE_DIR" -p "$PORT" -F -c unix_socket_directories= -c full_page_writes=off
"""
START_REDIS = """\
command -v redis-server >/dev/null || { echo "Redis is not installed on Trident's host."; exit 1; }
exec redis-server --port "$PORT" --bind 127.0.0.1 -::1 --dir "$SERVICE_DIR" --save ''"""


def _variable(name: str) -> str:
    if problem := variable_problem(name):
        raise PydanticCustomError("variable", "{problem}", {"problem": problem.rstrip(".")})
    return name


Text = Annotated[str, StringConstraints(max_length=10_000, pattern=r"^[^\x00]*$")]
Word = Annotated[str, StringConstraints(max_length=63, pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]*$")]


class Service(BaseModel):
    """Either a kind that Trident knows, which the service's name may imply, or a command with a probe."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    kind: Kind | None = None
    command: Text = ""
    ready: Text = ""
    port: Annotated[int, Field(ge=1024, le=65535)] | None = None
    # For the attempt's own command. "{port}" in a value stands for the port.
    env: Annotated[dict[Annotated[str, AfterValidator(_variable)], Text], Field(max_length=50)] = {}
    timeout: Annotated[int, Field(ge=1, le=3600)] = 60
    user: Word | None = None
    password: Annotated[Text, StringConstraints(max_length=200)] | None = None
    database: Word | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.kind and self.command:
            raise PydanticCustomError("service", "Give a kind or a command, not both")
        if self.command and not (self.ready.strip() or self.port):
            raise PydanticCustomError("service", "Give a port to wait for, or a `ready` command")
        return self

    def kind_as(self, name: str) -> Kind | None:
        return None if self.command else self.kind or KIND_BY_NAME.get(name.lower())

    def port_as(self, name: str) -> int | None:
        return self.port or USUAL_PORTS.get(self.kind_as(name) or "")


def _can_run_together(services: dict[str, Service]) -> dict[str, Service]:
    taken: dict[int | None, str] = {RELAY_PORT: "the gateway"}
    for name, service in services.items():
        kind, port = service.kind_as(name), service.port_as(name)
        if not (kind or service.command.strip()):
            problem = f"“{name}” needs a command, or one of the kinds {' and '.join(USUAL_PORTS)}"
        elif kind != "postgres" and (service.user or service.database or (service.password and not kind)):
            problem = f"“{name}” has a user, password or database, which only PostgreSQL takes"
        elif port and port in taken:
            problem = f"“{name}” and {taken[port]} both want port {port}"
        else:
            taken[port] = f"“{name}”"
            continue
        raise PydanticCustomError("services", "{problem}", {"problem": problem})
    return services


def _open_host(text: str) -> str:
    try:
        return str(Endpoint.parse(text.strip().lower()))
    except ValueError:
        raise PydanticCustomError("host", "Write a host and its port, such as db.internal:5432") from None


def _on_different_ports(hosts: list[str]) -> list[str]:
    ports = [port for host in set(hosts) if (port := Endpoint.parse(host).port) >= 1024]
    if len({RELAY_PORT, *ports}) <= len(ports):
        raise PydanticCustomError("host", "Each becomes a port of the room's own, so no two can have the same port")
    return sorted(set(hosts))


Services = Annotated[dict[Word, Service], Field(max_length=10), AfterValidator(_can_run_together)]
OpenHosts = Annotated[
    list[Annotated[str, AfterValidator(_open_host)]], Field(max_length=20), AfterValidator(_on_different_ports)
]


@dataclass(frozen=True)
class Arrangement:
    servers: list[Server]
    # What tells the attempt's command where they are.
    env: dict[str, str]


def arrange(services: Mapping[str, Service], port_for: Callable[[int], int]) -> Arrangement:
    arrangement = Arrangement([], {})
    for name, service in services.items():
        port = port_for(usual) if (usual := service.port_as(name)) else 0
        command, ready, env = _recipe(service, service.kind_as(name), port)
        arrangement.servers.append(Server(name, command, service.ready.strip() or ready, port, service.timeout))
        # Of two of a kind, the first is the one that the usual variables name.
        for variable, value in env.items():
            arrangement.env.setdefault(variable, value)
        arrangement.env.update({key: value.replace("{port}", str(port)) for key, value in service.env.items()})
    return arrangement


def _recipe(service: Service, kind: Kind | None, port: int) -> tuple[str, str, dict[str, str]]:
    if kind == "postgres":
        user, password, database = service.user or "postgres", service.password or "postgres", service.database or "app"
        url = f"postgresql://{user}:{quote(password, safe='')}@127.0.0.1:{port}/{database}"
        env = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": user, "PGPASSWORD": password}
        ready = f'{FIND_POSTGRES}pg_isready -h 127.0.0.1 -p "$PORT"'
        start = FIND_POSTGRES + START_POSTGRES.format(user=user, database=database)
        return start, ready, env | {"PGDATABASE": database, "DATABASE_URL": url}
    if kind == "redis":
        option = f" --requirepass {shlex.quote(service.password)}" if service.password else ""
        login = f"default:{quote(service.password, safe='')}@" if service.password else ""
        return START_REDIS + option, "", {"REDIS_URL": f"redis://{login}127.0.0.1:{port}/0"}
    return service.command, "", {}
