"""The host paths that a room may see, as bubblewrap options."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from trident.sandbox.room import ROOM_HOME, ROOM_OBJECTS, ROOM_TREE, RoomError

ROOM_GATEWAY = "/run/gateway"
ROOM_KIT = "/run/trident"
# Nothing is ever mounted beneath these. In the first two, the room could have left a link at the mount point.
RESERVED = [Path(path) for path in (ROOM_TREE, ROOM_HOME, ROOM_OBJECTS, ROOM_GATEWAY, ROOM_KIT, "/proc", "/dev")]
NOT_REPLACED = [*RESERVED, Path("/tmp"), Path("/etc")]
# Some hosts make these links. In a room they are folders, so the link goes one level down.
OWN_FOLDERS = {Path("/home"), Path("/tmp")}
MAX_LINKS = 40


def _within(path: Path, folder: Path) -> bool:
    # Path.is_relative_to is too slow for the number of pairs in each launch.
    return f"{path}/".startswith(f"{folder}/".replace("//", "/"))


def trail(path: Path) -> tuple[Path, dict[Path, str]]:
    """Where a path really leads, and the links that it passes on the way."""
    links: dict[Path, str] = {}
    real, remaining = Path("/"), list(path.parts)
    for _ in range(MAX_LINKS):
        while remaining and not (step := Path(os.path.normpath(real / remaining[0]))).is_symlink():
            real, remaining = step, remaining[1:]
        if not remaining:
            return real, links
        target, remaining = os.readlink(step), remaining[1:]
        if step in OWN_FOLDERS and remaining:
            links[step / remaining[0]] = str(real / target / remaining[0])
        else:
            links[step] = target
        remaining = [*Path(target).parts, *remaining]
    raise RoomError(f"Cannot show {path} in the sandbox: it has too many symbolic links.")


@dataclass
class Mounts:
    """Read-only binds at their real paths, and the links that lead to them. `home`, `data` and `tools` are real."""

    home: Path
    data: Path
    tools: Path
    binds: set[Path] = field(default_factory=set)
    links: dict[Path, str] = field(default_factory=dict)

    def copy(self) -> "Mounts":
        return replace(self, binds=set(self.binds), links=dict(self.links))

    def add(self, path: Path, *, masking: bool = False) -> None:
        """Show a path. With `masking`, it may have the home or the data folder beneath it, and those are covered."""
        if not path.is_absolute() or not os.path.exists(path):
            raise RoomError(f"Cannot show {path} in the sandbox: it must be an absolute path that exists.")
        real, links = trail(path)
        if objection := self._objection(real, links, masking):
            raise RoomError(f"Cannot show {path} in the sandbox: {objection}.")
        self.binds.add(real)
        self.links |= links

    def add_toolchain(self, path: Path) -> None:
        # Covering the operator's home is not enough for a folder such as /home, which holds other people's too.
        self.add(path, masking=path == Path("/usr") or not _within(self.home, Path(os.path.realpath(path))))

    def offer(self, path: Path) -> bool:
        """Show a toolchain's path if it is there and may be shown."""
        try:
            self.add_toolchain(path)
        except RoomError:
            return False
        return True

    def _objection(self, real: Path, links: dict[Path, str], masking: bool) -> str | None:
        if real == self.home or (_within(self.home, real) and not masking):
            return "that would expose the operator's home"
        if not _within(real, self.tools) and (_within(real, self.data) or (_within(self.data, real) and not masking)):
            return "that would expose Trident's data folder"
        for place in NOT_REPLACED:
            if _within(place, real) or (place in RESERVED and any(_within(path, place) for path in (real, *links))):
                return f"the sandbox has its own {place}"
        return None

    def options(self, writable: Path | None = None) -> list[str]:
        hidden = {self.home, self.data}
        layers: list[Path] = []

        def shown(path: Path) -> bool:
            top = next((layer for layer in reversed(layers) if _within(path, layer)), None)
            return top is not None and top not in hidden

        options, seals = [], []
        # Sorting puts a folder before all that is beneath it.
        for path in sorted(self.binds | hidden, key=str):
            if path in hidden and shown(path) and path.is_dir():
                options += ["--tmpfs", str(path)]
                seals += ["--remount-ro", str(path)]
                layers.append(path)
            elif path not in hidden and not shown(path):
                options += ["--ro-bind-try", str(path), str(path)]
                layers.append(path)
        for link, target in self.links.items():
            if not shown(link):
                options += ["--symlink", target, str(link)]
        if writable:
            options += ["--bind", str(writable), str(writable)]
        return options + seals
