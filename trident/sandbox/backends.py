"""Which back end builds this host's rooms."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from trident.sandbox.bubblewrap import Bubblewrap
from trident.sandbox.room import RoomError, Sandbox
from trident.sandbox.runtime.backend import Runtime

BACK_ENDS: dict[str, Callable[[Path, Path], Sandbox]] = {"bubblewrap": Bubblewrap, "runtime": Runtime}


def chosen(data: Path, tools: Path) -> Sandbox:
    name = os.environ.get("TRIDENT_SANDBOX") or ("runtime" if sys.platform == "darwin" else "bubblewrap")
    if name not in BACK_ENDS:
        raise RoomError(f"TRIDENT_SANDBOX is {name!r}. Choose {' or '.join(BACK_ENDS)}.")
    return BACK_ENDS[name](data, tools)
