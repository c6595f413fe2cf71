"""Rooms through the runtime. Nothing is moved to a fixed path or port, since macOS cannot do that."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

from trident.sandbox import bubblewrap, keeper
from trident.sandbox.diagnosis import trial
from trident.sandbox.furniture import Furniture
from trident.sandbox.room import SOCKET_NAME, Launch, Room, RoomError
from trident.sandbox.runtime import linux, macos
from trident.sandbox.runtime.view import View
from trident.sandbox.supervisor import INFO_FD

OLD_BASH = (
    "The first bash on PATH is too old to tell Trident of a missing program, so a check could pass without running. "
    "Run `brew install bash`, and put Homebrew first on PATH."
)


class Runtime:
    def __init__(self, data: Path, tools: Path, platform: str = sys.platform) -> None:
        self.data, self.tools, self.on_a_mac = data.resolve(), tools.resolve(), platform == "darwin"

    def home(self, home: Path) -> str:
        return str(home.resolve())

    def objects(self, objects: Path) -> str:
        return str(objects.resolve())

    def port(self, usual: int) -> int:
        with socket.create_server(("127.0.0.1", 0)) as free:
            return int(free.getsockname()[1])

    def wrap(self, room: Room) -> Launch:
        room.check()
        # The runtime would pass over a missing folder in silence.
        if missing := next((each for each in (room.tree, room.home, room.objects) if not each.is_dir()), None):
            raise RoomError(f"Cannot show {missing} in the sandbox: it is not there.")
        furniture = _furniture(self.data, self.tools, self.on_a_mac, tuple(os.environ.items()))
        room.gateway.mkdir(mode=0o700, parents=True, exist_ok=True)
        mounts = furniture.mounts_for(room)
        # A room on a Mac has no port of its own to stand for another host's.
        forwards = [] if self.on_a_mac else furniture.forwards(room)
        kit = furniture.kit(bubblewrap.generated_etc(forwards))
        # Short, since a socket's address holds about 100 bytes. The runtime must see it; the keeper makes it anew.
        with tempfile.TemporaryDirectory(prefix="room-", dir="/tmp") as name:
            scratch, tree, home = Path(name).resolve(), room.tree.resolve(), room.home.resolve()
            view = View(
                readable=[*mounts.binds, kit, tree, room.objects.resolve(), room.gateway.resolve()],
                writable=[each for each in (home, scratch, room.sign_in, tree if room.writable else None) if each],
                hidden=[mounts.home, mounts.data],
            )
            if self.on_a_mac:
                confined = macos.confine(room, furniture, view, self.tools)
            else:
                confined = linux.confine(mounts, view, kit, self.tools)
        mark = secrets.token_hex(16)
        own = {
            **{
                "HOME": str(home),
                "PWD": str(tree),
                "TMPDIR": str(scratch / "tmp"),
                "USER": "agent",
                "LOGNAME": "agent",
            },
            **{"PIP_CONFIG_FILE": str(kit / "pip.conf"), "NPM_CONFIG_GLOBALCONFIG": str(kit / "npmrc")},
            **{"LANG": macos.LANGUAGE if self.on_a_mac else "C.UTF-8", keeper.MARK: mark},
            "JAVA_TOOL_OPTIONS": macos.JAVA_OPTIONS if self.on_a_mac else "",
        }
        env = furniture.environment(room, str(kit), str(scratch / "gateway" / SOCKET_NAME), own, forwards)
        kept = [sys.executable, "-I", keeper.__file__, mark, str(tree), str(scratch), str(room.gateway.resolve())]
        argv = ["/usr/bin/env", *kept, *confined, *furniture.command(room, str(kit))]
        return Launch(argv, env, (f"ROOM_INFO_FD={INFO_FD}",), [tree, home, scratch])

    def problem(self) -> str | None:
        if self.on_a_mac and subprocess.call(["bash", "-c", "exit $((BASH_VERSINFO < 4))"]):
            return OLD_BASH
        return trial(self)


@lru_cache(maxsize=4)
def _furniture(data: Path, tools: Path, on_a_mac: bool, environment: tuple[tuple[str, str], ...]) -> Furniture:
    system = map(Path, macos.SYSTEM) if on_a_mac else bubblewrap.system_paths()
    return Furniture.gather(data, tools, dict(environment), system)
