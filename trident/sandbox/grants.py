"""What the gateway lets one room do."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

# No escapes, parameters, backslashes, or empty or dotted segments: servers disagree on what those mean.
PLAIN_PATH = re.compile(r"(/[\w~:@-][\w.~:@-]*)*/?", re.ASCII)


@dataclass(frozen=True)
class Model:
    base_url: str
    headers: Mapping[str, str] = field(repr=False)
    paths: tuple[str, ...] = ()

    def serves(self, path: str) -> bool:
        if not PLAIN_PATH.fullmatch(path):
            return False
        return not self.paths or any(f"{path}/".startswith(allowed.rstrip("/") + "/") for allowed in self.paths)


@dataclass(frozen=True)
class Grant:
    journal: Path
    hosts: frozenset[str] = frozenset()
    public: bool = False
    model: Model | None = None
    # An admin has named these, so they are reached directly, even at a private address.
    open_hosts: frozenset[str] = frozenset()


class Refused(Exception):
    """The grant does not cover the request. The message is for the room to read."""


class Unreachable(Exception):
    """The request was allowed but could not be delivered. The message is for the room to read."""
