"""What every back end puts in a room: the toolchains, the generated files, the relay and the environment."""

import hashlib
import importlib.util
import json
import marshal
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from trident.sandbox import relay, toolchains
from trident.sandbox.addresses import Endpoint
from trident.sandbox.authorities import Authorities
from trident.sandbox.mirrors import Mirrors
from trident.sandbox.mounts import Mounts
from trident.sandbox.room import LOWEST_PORT, Room, RoomError, model_url

PROGRAMS = ("relay", "attendant")


@dataclass(frozen=True)
class Furniture:
    """All that is the same in every room of this process."""

    python: Path
    mounts: Mounts
    files: dict[str, bytes]
    env: dict[str, str]
    authorities: Authorities
    loopback_mirrors: list[Endpoint]

    @classmethod
    def gather(cls, data: Path, tools: Path, environ: Mapping[str, str], system: Iterable[Path]) -> "Furniture":
        home = Path.home()
        mounts = Mounts(home.resolve(), data, tools)
        mirrors = Mirrors.configured(environ)
        folders, variables = toolchains.installed(environ, home)
        for path in (*system, *folders, *mirrors.paths()):
            mounts.offer(path)
        search_path = [str(folder) for folder in toolchains.search_path(environ) if mounts.offer(folder)]
        python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        for path in toolchains.python_needs(python):
            mounts.add_toolchain(path)
        for path in toolchains.extra(environ):
            try:
                mounts.add_toolchain(path)
            except RoomError as error:
                raise RoomError(f"{error} Change TRIDENT_ROOM_PATHS.") from None
        authorities = Authorities.configured(environ)
        files = {"pip.conf": mirrors.pip_conf().encode(), "npmrc": mirrors.npmrc().encode(), **authorities.files}
        env = {**variables, **mirrors.variables, "PATH": os.pathsep.join(search_path)}
        return cls(python, mounts, files, env, authorities, [each for each in mirrors.endpoints() if each.loopback])

    def mounts_for(self, room: Room) -> Mounts:
        mounts = self.mounts.copy()
        for path in room.read_only:
            mounts.add(path)
        program = Path(room.argv[0])
        named = any(program.is_relative_to(path) for path in room.read_only)
        if named and program.name.startswith("python") and (program.parent.parent / "pyvenv.cfg").is_file():
            for path in toolchains.python_needs(program):
                mounts.add_toolchain(path)
        return mounts

    def kit(self, more: Mapping[str, str]) -> Path:
        """The generated files. The folder is named by its content, so it never changes under a running room."""
        files = {**self.files, **{name: text.encode() for name, text in more.items()}}
        digest = hashlib.sha256(sys.version.encode())
        for name, content in (*files.items(), *_sources().items()):
            if not name.endswith(".p12"):  # It has the same certificates as the .pem, under a random salt.
                digest.update(b"%s %d %s" % (name.encode(), len(content), content))
        kit = self.mounts.data / "room-kits" / digest.hexdigest()[:16]
        if not kit.exists():
            for name, source in _sources().items():
                code = marshal.dumps(compile(source, f"{name}.py", "exec"))
                files[f"{name}.pyc"] = importlib.util.MAGIC_NUMBER + bytes(12) + code
            _write(kit, files)
        return kit

    def command(self, room: Room, kit: str) -> list[str]:
        """The room's first process. `kit` is as the room sees it."""
        python = [str(self.python), "-S", "-I", "-X", "utf8"]
        attendant = [*python, f"{kit}/attendant.pyc"] if room.servers else []
        return [*python, f"{kit}/relay.pyc", *attendant, *room.argv]

    def forwards(self, room: Room) -> list[Endpoint]:
        """The hosts that the room reaches at the same port of its own loopback. Its own servers come first."""
        by_port = {each.port: each for each in (*self.loopback_mirrors, *room.open_hosts)}
        taken = {room.port, *(server.port for server in room.servers)}
        return [each for port, each in by_port.items() if port >= LOWEST_PORT and port not in taken]

    def environment(
        self, room: Room, kit: str, socket: str, own: Mapping[str, str], forwards: Iterable[Endpoint]
    ) -> dict[str, str]:
        """The relay's settings, with the command's variables inside them. `own` are the back end's variables."""
        url = model_url(room.port)
        proxy = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1,::1,room"}
        java = [f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={room.port}" for scheme in ("http", "https")]
        java += [*self.authorities.java_options(kit), *(each.get("JAVA_TOOL_OPTIONS", "") for each in (own, room.env))]
        variables = {
            # The cache and the tree may be different mounts.
            "UV_LINK_MODE": "copy",
            **own,
            **proxy,
            **{name.lower(): value for name, value in proxy.items()},
            **self.env,
            **self.authorities.variables(kit),
            **room.env,
            "JAVA_TOOL_OPTIONS": " ".join(filter(None, java)),
        }
        settings = {
            "ROOM_SOCKET": socket,
            "ROOM_PORT": str(room.port),
            "ROOM_TICKET": room.ticket,
            "ROOM_FORWARDS": " ".join(map(str, forwards)),
            **{f"{relay.VARIABLE_PREFIX}{number}": "=".join(pair) for number, pair in enumerate(variables.items())},
        }
        if room.servers:
            settings["ROOM_SERVERS"] = json.dumps([asdict(server) for server in room.servers])
        return settings


@cache
def _sources() -> dict[str, bytes]:
    return {name: Path(__file__).with_name(f"{name}.py").read_bytes() for name in PROGRAMS}


def _write(kit: Path, files: Mapping[str, bytes]) -> None:
    kit.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kit.parent) as scratch:
        (draft := Path(scratch, "kit")).mkdir()
        for name, content in files.items():
            with (draft / name).open("wb", buffering=0) as file:
                file.write(content)
                os.fsync(file)
        with suppress(OSError):  # Another process was first.
            draft.rename(kit)
