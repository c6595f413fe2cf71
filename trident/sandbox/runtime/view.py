"""The host's paths that one room may read and write. Under the runtime, each keeps its own name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from trident.sandbox.room import RoomError


@dataclass(frozen=True)
class View:
    readable: Collection[Path]
    writable: Collection[Path]
    # Out of sight even beneath a readable folder.
    hidden: Collection[Path]

    def policy(self) -> dict[str, object]:
        return {
            "readConfig": {
                "denyOnly": ["/", *_names(self.hidden)],
                "allowWithinDeny": _names([*self.readable, *self.writable]),
            },
            "writeConfig": {"allowOnly": _names(self.writable), "denyWithinAllow": []},
        }


def _names(paths: Collection[Path]) -> list[str]:
    names = sorted(set(map(str, paths)))
    if pattern := next((name for name in names if re.search(r"[*?\[\]]", name)), None):
        raise RoomError(f"Cannot use {pattern} in this sandbox, which would read *, ? or brackets as a pattern.")
    return names
