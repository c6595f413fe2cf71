"""Reading the parts in which the supervisor stores a stream."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from trident.sandbox.supervisor import PART_SIZE


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str


@dataclass(frozen=True)
class StoredStream:
    folder: Path
    name: str

    def parts(self) -> list[tuple[int, Path]]:
        """Each stored part, after its offset in the stream."""
        try:
            names = [name.partition(".") for name in os.listdir(self.folder)]
        except FileNotFoundError:
            return []
        numbers = sorted(int(number) for name, _, number in names if name == self.name and number.isdigit())
        return [(number * PART_SIZE, self.folder / f"{self.name}.{number}") for number in numbers]

    def text(self) -> str:
        pieces, position = [], 0
        for offset, part in self.parts():
            with suppress(FileNotFoundError):  # The supervisor has moved on.
                data = part.read_bytes()
                if offset > position:
                    pieces.append(f"\n[{offset - position:,} bytes of output were cut here]\n".encode())
                pieces.append(data)
                position = offset + len(data)
        # PostgreSQL cannot store NUL.
        return b"".join(pieces).decode(errors="replace").replace("\0", "\ufffd")

    def extent(self) -> tuple[int, float]:
        """How many bytes were ever written, and when the last was."""
        for offset, part in self.parts()[-1:]:
            try:
                status = part.stat()
            except FileNotFoundError:
                return self.extent()
            return offset + status.st_size, status.st_mtime
        return 0, 0.0
