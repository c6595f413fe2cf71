"""The Linux back end. It uses only options that bubblewrap 0.8.0 has."""

import hashlib
import importlib.util
import marshal
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from trident.sandbox import relay, toolchains
from trident.sandbox.diagnosis import NOT_INSTALLED, NOT_LINUX, diagnose
from trident.sandbox.mirrors import Mirrors
from trident.sandbox.mounts import ROOM_GATEWAY, ROOM_KIT, Mounts
from trident.sandbox.room import (
    MODEL_URL,
    RELAY_PORT,
    ROOM_HOME,
    ROOM_OBJECTS,
    ROOM_TREE,
    SOCKET_NAME,
    Launch,
    Room,
    RoomError,
)
from trident.sandbox.supervisor import INFO_FD

ISOLATION = [
    *("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--hostname", "room", "--cap-drop", "ALL"),
    *("--new-session", "--die-with-parent", "--as-pid-1"),
    # A room that root launched could otherwise write to the kernel's settings.
    *("--dev", "/dev", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys", "--tmpfs", "/tmp"),
]
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"]
# Never all of /etc: a room that root launched reads root's files.
ETC = [
    *("alternatives", "ld.so.cache", "localtime", "os-release", "protocols", "services", "mime.types", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "java", "java-*", "maven/m2.conf", "maven/logging", "python3.*"),
    *("pki/tls/certs", "pki/tls/cert.pem", "pki/ca-trust", "pki/java", "crypto-policies", "ca-certificates/extracted"),
]
GENERATED_ETC = {
    "passwd": f"agent:x:1000:1000:Agent:{ROOM_HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
    "group": "agent:x:1000:\nnogroup:x:65534:\n",
    "hosts": "127.0.0.1 localhost room\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
ETC_FROM_KIT = [*GENERATED_ETC, "pip.conf", "npmrc"]
PROXY = {"HTTP_PROXY": MODEL_URL, "HTTPS_PROXY": MODEL_URL, "NO_PROXY": "localhost,127.0.0.1,::1,room"}
JAVA_PROXY = [f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={RELAY_PORT}" for scheme in ("http", "https")]
ENVIRONMENT = {
    **{"HOME": ROOM_HOME, "PWD": ROOM_TREE, "USER": "agent", "LOGNAME": "agent", "LANG": "C.UTF-8", "TERM": "dumb"},
    **PROXY,
    **{name.lower(): value for name, value in PROXY.items()},
    "JAVA_TOOL_OPTIONS": " ".join(JAVA_PROXY),
    "NPM_CONFIG_GLOBALCONFIG": "/etc/npmrc",
    # The cache and the tree are different mounts.
    "UV_LINK_MODE": "copy",
}


@dataclass(frozen=True)
class Furniture:
    """All that is the same in every room of this process."""

    program: str
    python: Path
    mounts: Mounts
    kit: dict[str, bytes]
    kit_name: str
    env: dict[str, str]
    loopback_mirrors: str


class Bubblewrap:
    def __init__(self, data: Path, tools: Path) -> None:
        self.data = data.resolve()
        self.tools = tools.resolve()

    def wrap(self, room: Room) -> Launch:
        if not room.argv or not room.argv[0]:
            raise RoomError("The command is empty.")
        if not room.ticket.isascii() or room.ticket.split() != [room.ticket]:
            raise RoomError("A ticket must be one word of ASCII.")
        if bad := [name for name in room.env if not name or "=" in name]:
            raise RoomError(f"{bad[0]!r} cannot be the name of an environment variable.")
        furniture = _furniture(self.data, self.tools, tuple(os.environ.items()))
        # A room outlives a gateway, and finds the next one's socket in the same folder.
        room.gateway.mkdir(mode=0o700, parents=True, exist_ok=True)
        # This comes first because it may create the data folder, which the mounts must then cover.
        kit = self._kit(furniture)
        argv = [
            furniture.program,
            *ISOLATION,
            *_mounts(furniture.mounts, room).options(),
            *("--ro-bind", str(kit), ROOM_KIT),
            *(word for name in ETC_FROM_KIT for word in ("--symlink", f"{ROOM_KIT}/{name}", f"/etc/{name}")),
            *("--ro-bind", str(room.objects.absolute()), ROOM_OBJECTS),
            *("--ro-bind", str(room.gateway.absolute()), ROOM_GATEWAY),
            *("--bind" if room.writable else "--ro-bind", str(room.tree.absolute()), ROOM_TREE),
            *("--bind", str(room.home.absolute()), ROOM_HOME),
            *("--chdir", ROOM_TREE, "--remount-ro", "/"),
            *("--", str(furniture.python), "-S", "-I", "-X", "utf8", f"{ROOM_KIT}/relay.pyc", *room.argv),
        ]
        variables = enumerate({**furniture.env, **room.env}.items())
        env = {
            "ROOM_SOCKET": f"{ROOM_GATEWAY}/{SOCKET_NAME}",
            "ROOM_PORT": str(RELAY_PORT),
            "ROOM_TICKET": room.ticket,
            "ROOM_LOOPBACK_MIRRORS": furniture.loopback_mirrors,
            **{f"{relay.VARIABLE_PREFIX}{number}": f"{name}={value}" for number, (name, value) in variables},
        }
        return Launch(argv, env, supervised_options=("--info-fd", str(INFO_FD)))

    def problem(self) -> str | None:
        with tempfile.TemporaryDirectory() as scratch:
            empty = Path(scratch)
            try:
                launch = self.wrap(Room(["/bin/sh", "-c", ":"], empty, False, empty, empty, empty, ticket="trial"))
                trial = subprocess.run(
                    launch.argv, env=launch.env, input="", capture_output=True, errors="replace", timeout=30
                )
            except RoomError as error:
                return str(error)
            except OSError as error:
                return f"The sandbox cannot start: {error}. Check that Trident's user can use that path."
            except subprocess.TimeoutExpired as error:
                return diagnose(f"it hung for {error.timeout:.0f} seconds")
        return diagnose(trial.stderr.strip() or f"exit code {trial.returncode}") if trial.returncode else None

    def _kit(self, furniture: Furniture) -> Path:
        """The generated files. The folder is named by its content, so it never changes under a running room."""
        kit = self.data / "room-kits" / furniture.kit_name
        if not kit.exists():
            kit.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=kit.parent) as scratch:
                (draft := Path(scratch, "kit")).mkdir()
                for name, content in furniture.kit.items():
                    with (draft / name).open("wb", buffering=0) as file:
                        file.write(content)
                        os.fsync(file)
                with suppress(OSError):  # Another process was first.
                    draft.rename(kit)
        return kit


def _mounts(common: Mounts, room: Room) -> Mounts:
    mounts = common.copy()
    for path in room.read_only:
        mounts.add(path)
    program = Path(room.argv[0])
    named = any(program.is_relative_to(path) for path in room.read_only)
    if named and program.name.startswith("python") and (program.parent.parent / "pyvenv.cfg").is_file():
        for path in toolchains.python_needs(program):
            mounts.add_toolchain(path)
    return mounts


@lru_cache(maxsize=4)
def _furniture(data: Path, tools: Path, environment: tuple[tuple[str, str], ...]) -> Furniture:
    environ = dict(environment)
    program = shutil.which("bwrap", path=environ.get("PATH"))
    if program is None:
        raise RoomError(NOT_INSTALLED if sys.platform == "linux" else NOT_LINUX)
    home = Path.home()
    mounts = Mounts(home.resolve(), data, tools)
    mirrors = Mirrors.configured(environ)
    folders, variables = toolchains.installed(environ, home)
    etc = [path for pattern in ETC for path in Path("/etc").glob(pattern)]
    for path in (*map(Path, SYSTEM), *etc, *folders, *mirrors.paths()):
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
    texts = {**GENERATED_ETC, "pip.conf": mirrors.pip_conf(), "npmrc": mirrors.npmrc()}
    kit = {name: text.encode() for name, text in texts.items()}
    source = Path(relay.__file__).read_bytes()
    kit_name = hashlib.sha256(repr((kit, source, sys.version)).encode()).hexdigest()[:16]
    kit["relay.pyc"] = importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(source, "relay.py", "exec"))
    env = {**ENVIRONMENT, **variables, **mirrors.variables, "PATH": os.pathsep.join(search_path)}
    # A room cannot listen below port 1024.
    local = {mirror.port: str(mirror) for mirror in mirrors.endpoints() if mirror.loopback and mirror.port >= 1024}
    return Furniture(os.path.abspath(program), python, mounts, kit, kit_name, env, " ".join(local.values()))
