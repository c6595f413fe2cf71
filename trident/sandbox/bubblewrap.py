"""The Linux back end. It uses only options that bubblewrap 0.8.0 has."""

import os
import shutil
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from trident.sandbox.addresses import Endpoint
from trident.sandbox.caps import THREADS_PER_PROCESS, Caps
from trident.sandbox.diagnosis import NOT_INSTALLED, NOT_LINUX, trial
from trident.sandbox.furniture import Furniture
from trident.sandbox.mounts import ROOM_GATEWAY, ROOM_KIT
from trident.sandbox.room import ROOM_HOME, ROOM_OBJECTS, ROOM_TREE, SOCKET_NAME, Launch, Room, RoomError
from trident.sandbox.supervisor import INFO_FD

ISOLATION = [
    *("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--hostname", "room", "--cap-drop", "ALL"),
    *("--new-session", "--die-with-parent", "--as-pid-1"),
    *("--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"),
]
KERNEL_SETTINGS = "/proc/sys"
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"]
# Never all of /etc: a room that root launched reads root's files.
ETC = [
    *("alternatives", "ld.so.cache", "localtime", "os-release", "protocols", "services", "mime.types", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "java", "java-*", "maven/m2.conf", "maven/logging", "python3.*"),
    *("pki/tls/certs", "pki/tls/cert.pem", "pki/ca-trust", "pki/java", "crypto-policies", "ca-certificates/extracted"),
    # Chromium's launcher stops without this.
    "chromium.d",
]
GENERATED_ETC = {
    "passwd": f"agent:x:1000:1000:Agent:{ROOM_HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
    "group": "agent:x:1000:\nnogroup:x:65534:\n",
    "hosts": "127.0.0.1 localhost room\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
ETC_FROM_KIT = [*GENERATED_ETC, "pip.conf", "npmrc"]
ENVIRONMENT = {
    **{"HOME": ROOM_HOME, "PWD": ROOM_TREE, "USER": "agent", "LOGNAME": "agent", "LANG": "C.UTF-8"},
    "NPM_CONFIG_GLOBALCONFIG": "/etc/npmrc",
}


class Bubblewrap:
    def __init__(self, data: Path, tools: Path) -> None:
        self.data = data.resolve()
        self.tools = tools.resolve()
        self.caps = Caps.from_environment()

    def home(self, home: Path) -> str:
        return ROOM_HOME

    def objects(self, objects: Path) -> str:
        return ROOM_OBJECTS

    def port(self, usual: int) -> int:
        return usual

    def wrap(self, room: Room) -> Launch:
        room.check()
        program, furniture = _furniture(self.data, self.tools, tuple(os.environ.items()))
        # A room outlives a gateway, and finds the next one's socket in the same folder.
        room.gateway.mkdir(mode=0o700, parents=True, exist_ok=True)
        forwards = furniture.forwards(room)
        # This comes first because it may create the data folder, which the mounts must then cover.
        kit = furniture.kit(generated_etc(forwards))
        argv = [
            program,
            *ISOLATION,
            *_kernel_cover(),
            *furniture.mounts_for(room).options(writable=room.sign_in),
            *("--ro-bind", str(kit), ROOM_KIT),
            *(word for name in ETC_FROM_KIT for word in ("--symlink", f"{ROOM_KIT}/{name}", f"/etc/{name}")),
            *("--ro-bind", str(room.objects.absolute()), ROOM_OBJECTS),
            *("--ro-bind", str(room.gateway.absolute()), ROOM_GATEWAY),
            *("--bind" if room.writable else "--ro-bind", str(room.tree.absolute()), ROOM_TREE),
            *("--bind", str(room.home.absolute()), ROOM_HOME),
            *("--chdir", ROOM_TREE, "--remount-ro", "/"),
            *("--", *furniture.command(room, ROOM_KIT)),
        ]
        env = furniture.environment(room, ROOM_KIT, f"{ROOM_GATEWAY}/{SOCKET_NAME}", ENVIRONMENT, forwards)
        env["ROOM_THREADS"] = str(self.caps.processes * THREADS_PER_PROCESS)
        return Launch(argv, env, ("--info-fd", str(INFO_FD)), [room.tree, room.home], ["/tmp", "/dev"])

    def problem(self) -> str | None:
        return trial(self)


def _kernel_cover() -> list[str]:
    """A room is its launcher under another name, so root's could write to the kernel's settings.

    No one else's gets the cover, since Linux lets no sandbox start beneath a /proc that is partly covered.
    """
    is_root = os.geteuid() in (0, os.stat(KERNEL_SETTINGS).st_uid)
    return ["--ro-bind", KERNEL_SETTINGS, KERNEL_SETTINGS] if is_root else []


@lru_cache(maxsize=4)
def _furniture(data: Path, tools: Path, environment: tuple[tuple[str, str], ...]) -> tuple[str, Furniture]:
    return find_bwrap(), Furniture.gather(data, tools, dict(environment), system_paths())


def find_bwrap() -> str:
    if not (program := shutil.which("bwrap")):
        raise RoomError(NOT_INSTALLED if sys.platform == "linux" else NOT_LINUX)
    return os.path.abspath(program)


def generated_etc(forwards: Iterable[Endpoint]) -> dict[str, str]:
    """The name of a forwarded host leads to the room's own loopback."""
    names = "".join(f"127.0.0.1 {each.host}\n" for each in forwards if not each.loopback)
    return GENERATED_ETC | {"hosts": GENERATED_ETC["hosts"] + names}


def system_paths() -> list[Path]:
    return [*map(Path, SYSTEM), *(path for pattern in ETC for path in Path("/etc").glob(pattern))]
