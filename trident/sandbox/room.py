"""What a room is, whichever back end builds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

ROOM_TREE = "/repo"
ROOM_HOME = "/home/agent"
ROOM_OBJECTS = "/run/objects"
SOCKET_NAME = "gateway.sock"
# Below the ephemeral range, and no well-known server's port.
RELAY_PORT = 18457
MODEL_URL = f"http://127.0.0.1:{RELAY_PORT}"


class RoomError(Exception):
    """The room cannot be built as asked. The message says why."""


@dataclass(frozen=True)
class Room:
    argv: Sequence[str]
    tree: Path
    writable: bool
    home: Path
    objects: Path
    gateway: Path
    ticket: str = field(repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    read_only: Sequence[Path] = ()


@dataclass(frozen=True)
class Launch:
    """A program that runs the room's command under the relay, and exits only once the room is empty."""

    argv: Sequence[str]
    env: Mapping[str, str] = field(repr=False)
    # Put after argv[0] by a supervisor. They make the program write {"child-pid": N} to its INFO_FD before the
    # command starts, naming the process whose death empties the room.
    supervised_options: Sequence[str] = ()


class Sandbox(Protocol):
    def wrap(self, room: Room) -> Launch: ...

    def problem(self) -> str | None:
        """Start a room. If that fails, say why and how to fix it."""
