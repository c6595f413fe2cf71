"""The gateway's record of one attempt. Its lines name hosts, and its modification time is the last traffic."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Outcome = Literal["used", "refused", "unreachable"]
MAX_HOSTS = 200

_writing = threading.Lock()


@dataclass(frozen=True)
class Hosts:
    used: list[str]
    refused: list[str]
    unreachable: list[str]


def _listed(journal: Path, outcome: Outcome) -> list[str]:
    try:
        lines = journal.read_text().split("\n")[:-1]
    except FileNotFoundError:
        return []
    return [line.removeprefix(f"{outcome} ") for line in lines if line.startswith(f"{outcome} ")]


def hosts(journal: Path) -> Hosts:
    return Hosts(_listed(journal, "used"), _listed(journal, "refused"), _listed(journal, "unreachable"))


def note(journal: Path, outcome: Outcome, host: str) -> None:
    # The attempt's folder may be removed while a connection is still closing.
    with _writing, suppress(FileNotFoundError):
        listed = _listed(journal, outcome)
        if host not in listed and len(listed) < MAX_HOSTS:
            with journal.open("a") as file:
                file.write(f"{outcome} {host}\n")


def touch(journal: Path) -> None:
    with suppress(OSError):
        journal.touch()
