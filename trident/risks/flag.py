"""A risk flag, as decisions and receipts store it."""

from collections.abc import Iterable
from typing import TypedDict

MAX_PLACES = 50
MAX_NOTE = 160


class Place(TypedDict):
    path: str
    # 0 stands for the whole file.
    line: int
    # The number counts the lines before the change.
    removed: bool
    # What was found there. It holds names at most, never a line's text, which may have a secret in it.
    note: str


class Flag(TypedDict):
    kind: str
    text: str
    paths: list[str]
    places: list[Place]
    # How many places are left out.
    more: int


def place(path: str, line: int = 0, note: str = "", *, removed: bool = False) -> Place:
    return Place(path=path, line=line, removed=removed, note=note[:MAX_NOTE])


def flag(kind: str, text: str, places: Iterable[Place] = ()) -> Flag:
    distinct = list({(each["path"], each["line"], each["removed"]): each for each in places}.values())
    shown = distinct[:MAX_PLACES]
    paths = list(dict.fromkeys(each["path"] for each in shown))
    return Flag(kind=kind, text=text, paths=paths, places=shown, more=len(distinct) - len(shown))
