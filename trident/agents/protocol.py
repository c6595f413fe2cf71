"""What the engine and a kind of agent hand to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from trident.folders import remove

# The gateway replaces it with the real key, outside the room.
DUMMY_KEY = "trident-dummy-key"

FaultKind = Literal["passing", "auth", "credit", "limit", "context", "turns", "no_result", "crashed"]


@dataclass(frozen=True)
class Profile:
    """An agent as an admin set it up. An empty model or base URL means the kind's default."""

    command: tuple[str, ...]
    model: str = ""
    base_url: str = ""

    def api_root(self, default: str = "") -> str:
        """The base URL without a final /v1, which is part of every request's path."""
        return (self.base_url or default).rstrip("/").removesuffix("/v1")


@dataclass(frozen=True)
class Task:
    role: str
    round: int
    prompt: str
    schema: type[BaseModel]
    contract: dict[str, Any] | None
    writes: bool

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

    def furnish(self, home: Path, attachments: Mapping[str, bytes] | None = None) -> None:
        files = {name: content.encode() for name, content in self.files.items()} | dict(attachments or {})
        home.mkdir(parents=True, exist_ok=True)
        # An earlier room may have left a link, or settings of its own, where these files go.
        for top in {Path(name).parts[0] for name in files}:
            remove(home / top)
        for name, content in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(content)


@dataclass(frozen=True)
class Fault:
    """Why there is no result. The message is for a person."""

    kind: FaultKind
    message: str


@dataclass(frozen=True)
class Usage:
    """`input_tokens` leaves out `cached_tokens`, so the three counts add up. An unknown cost is None."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float | None = None
    model: str = ""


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


class Kind(Protocol):
    vendor: str
    key_variable: str

    def invoke(self, profile: Profile, task: Task, *, home: str, model_url: str) -> Invocation:
        """`home` and `model_url` are as the room sees them."""

    def read(self, code: int, stdout: str, stderr: str) -> Reply:
        """Never raises, whatever the process wrote."""

    def upstream(self, profile: Profile, key: str) -> Upstream | None:
        """None if this agent calls no model."""

    def transcript(self, stdout: str) -> str:
        """The output, whole or partial, as a log for a person."""
