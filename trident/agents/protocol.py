"""What the engine and a kind of agent hand to each other."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from trident.folders import remove

# The gateway replaces it with the real key, outside the room.
DUMMY_KEY = "trident-dummy-key"

MAX_TURNS = 400

FaultKind = Literal["passing", "auth", "credit", "limit", "context", "turns", "budget", "no_result", "crashed"]


@dataclass(frozen=True)
class McpServer:
    """A program that runs in the room, or an address. `secrets` name variables of the room: a program is given them
    all, and an address is sent the first as a Bearer token."""

    name: str
    command: tuple[str, ...] = ()
    url: str = ""
    secrets: tuple[str, ...] = ()

    def token(self, spelling: str) -> str:
        """How a CLI's settings refer to the variable that holds the token, if there is one."""
        return spelling.format(self.secrets[0]) if self.secrets else ""


@dataclass(frozen=True)
class Profile:
    """An agent as an admin set it up, for one role. An empty model, base URL or effort means the kind's default."""

    command: tuple[str, ...]
    model: str = ""
    base_url: str = ""
    effort: str = ""
    # The folder of a subscription's sign-in, which then takes the place of the gateway's key.
    sign_in: Path | None = None
    skills: tuple[Path, ...] = ()
    servers: tuple[McpServer, ...] = ()

    def api_root(self, default: str = "") -> str:
        """The base URL without a final /v1, which is part of every request's path."""
        return (self.base_url or default).rstrip("/").removesuffix("/v1").removesuffix("/v1beta")

    @property
    def shown(self) -> tuple[Path, ...]:
        """What the room must see for the skills and servers."""
        return (*self.skills, *paths_in(word for server in self.servers for word in server.command))


def paths_in(words: Iterable[str]) -> tuple[Path, ...]:
    # Unlike Path.exists, this answers False for an inline script that is too long to be a path.
    return tuple(dict.fromkeys(Path(word) for word in words if os.path.isabs(word) and os.path.exists(word)))


@dataclass(frozen=True)
class Task:
    role: str
    round: int
    prompt: str
    schema: type[BaseModel]
    contract: dict[str, Any] | None
    writes: bool
    # What it may spend, in any of "usd", "tokens" and "seconds".
    allowance: Mapping[str, float] = field(default_factory=dict)
    max_turns: int = MAX_TURNS

    @property
    def json_schema(self) -> dict[str, Any]:
        return _json_schema(self.schema)


@cache
def _json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


@dataclass(frozen=True)
class Invocation:
    """A process to start in the room. `files` go into its home; `read_only` are host paths that it must see."""

    argv: tuple[str, ...]
    env: dict[str, str]
    stdin: bytes
    files: dict[str, str]
    read_only: tuple[Path, ...]
    # A host folder that the room must see, writable, at the same path.
    sign_in: Path | None = None
    # Symbolic links to make in the home.
    links: dict[str, Path] = field(default_factory=dict)
    # Places in the home where the CLI would find settings.
    emptied: tuple[str, ...] = ()
    # How the names begin of the variables that could give the CLI another key, address or setting.
    unset: tuple[str, ...] = ()

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """`env`, over those of a project's variables that leave the CLI alone."""
        return {name: value for name, value in variables.items() if not name.startswith(self.unset)} | self.env

    def furnish(self, home: Path, attachments: Mapping[str, bytes] | None = None) -> None:
        files = {name: content.encode() for name, content in self.files.items()} | dict(attachments or {})
        home.mkdir(parents=True, exist_ok=True)
        # An earlier room may have left a link, or settings of its own, where these files go.
        others = (Path(name).parts[0] for name in (*files, *self.links) if not name.startswith(self.emptied))
        for place in {*self.emptied, *others}:
            _empty(home, Path(place))
        for name in (*files, *self.links):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (home / name).write_bytes(content)
        for name, target in self.links.items():
            (home / name).symlink_to(target)


def _empty(home: Path, place: Path) -> None:
    """Follows no link on the way."""
    on_the_way = (home / parent for parent in reversed(place.parents[:-1]))
    remove(next((path for path in on_the_way if path.is_symlink() or not path.is_dir()), home / place))


@dataclass(frozen=True)
class Fault:
    """Why there is no result. The message is for a person."""

    kind: FaultKind
    message: str
    # When a usage limit ends, if the agent said.
    reset: datetime | None = None


@dataclass(frozen=True)
class Usage:
    """`input_tokens` leaves out `cached_tokens`, so the three counts add up. An unknown cost is None."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float | None = None
    model: str = ""
    # Requests to the model, or 0 if they were not counted.
    turns: int = 0


@dataclass(frozen=True)
class Reply:
    """How a process ended. The result is decoded JSON that has yet to pass `parse_result`."""

    result: object | None
    fault: Fault | None
    usage: Usage

    def __post_init__(self) -> None:
        if (self.result is None) == (self.fault is None):
            raise ValueError("A reply holds either a result or a fault.")


@dataclass(frozen=True)
class Upstream:
    """Where the gateway sends requests whose path starts with one of `paths`, and the headers that it adds."""

    base_url: str
    headers: dict[str, str] = field(repr=False)
    paths: tuple[str, ...]


def bearer(key: str) -> dict[str, str]:
    """A local model server may want no key."""
    return {"Authorization": f"Bearer {key}"} if key else {}


def key_headers(profile: Profile, name: str, key: str) -> dict[str, str]:
    """For a vendor that has a header of its own. A company's gateway may know only the usual one."""
    return ({name: key} if key else {}) | (bearer(key) if profile.base_url else {})
