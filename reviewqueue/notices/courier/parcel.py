"""What the courier is given, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Message:
    title: str
    lines: list[str]
    # The page that it opens.
    path: str
    # The rest is for a device: the decisions that it tells of, and all those told of that are still open.
    cards: list[int] = field(default_factory=list)
    still_open: list[int] = field(default_factory=list)
    badge: int = 0
    silent: bool = False


@dataclass(frozen=True)
class Parcel:
    kind: str
    address: str
    message: Message
    origin: str
    push_key: str
    may_be_private: bool
    own_addresses: list[str]


@dataclass(frozen=True)
class Outcome:
    # Only "failed" is worth another try.
    result: Literal["sent", "failed", "refused", "gone"]
    reason: str = ""
    service: str = ""
