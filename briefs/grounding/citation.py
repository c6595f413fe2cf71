"""What a text cites, and whether it is there."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["file", "line", "symbol"]


@dataclass(frozen=True)
class Citation:
    """`text` is as written, and first stands at `start`. Each suggestion can take its place.

    `path` is where it was found, or the path as cited. A folder's ends in a slash.
    """

    text: str
    kind: Kind
    found: bool
    path: str | None = None
    line: int | None = None
    message: str = ""
    suggestions: list[str] = field(default_factory=list)
    start: int = 0
