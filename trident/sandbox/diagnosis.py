"""Why a room cannot start on this host, and the fix."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from trident.sandbox.room import RELAY_PORT, Room, RoomError, Sandbox

NOT_INSTALLED = (
    "bubblewrap is not installed, and Trident runs nothing outside its sandbox. "
    "Install it, for example with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
)
NOT_LINUX = "bubblewrap needs Linux. On macOS, leave TRIDENT_SANDBOX unset. Elsewhere, use a Linux virtual machine."
TOO_OLD = "This bubblewrap is too old. Install version 0.8.0 or later."
APPARMOR = (
    "AppArmor restricts user namespaces, as it does on Ubuntu 24.04 and later. Allow them for bubblewrap: put "
    "`abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` in /etc/apparmor.d/bwrap, "
    "then run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`."
)
DISABLED = "User namespaces are disabled. Run `sudo sysctl -w {}`, and put that setting in /etc/sysctl.d/ to keep it."
CONTAINER = (
    "Trident is in a container that forbids nested namespaces. With Docker, start it with `--security-opt "
    "seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`. "
    "With Podman, use `--security-opt unmask=ALL`."
)
UNKNOWN = "Check that `bwrap --unshare-all --ro-bind / / --proc /proc true` works for the user who runs Trident."
ON_A_MAC = "Seatbelt does not nest, so start Trident outside any other sandbox. A Linux virtual machine also works."
DENIAL = re.compile(r"namespace|not permitted|permission denied|uid map", re.IGNORECASE)


def trial(sandbox: Sandbox) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch)
        try:
            room = Room(
                ["/bin/sh", "-c", ":"], empty, False, empty, empty, empty, "trial", port=sandbox.port(RELAY_PORT)
            )
            launch = sandbox.wrap(room)
            ran = subprocess.run(
                launch.argv, env=launch.env, input="", capture_output=True, errors="replace", timeout=30
            )
        except RoomError as error:
            return str(error)
        except OSError as error:
            return f"The sandbox cannot start: {error}. Check that Trident's user can use that path."
        except subprocess.TimeoutExpired as error:
            return diagnose(f"it hung for {error.timeout:.0f} seconds")
    return diagnose(ran.stderr.strip() or f"exit code {ran.returncode}") if ran.returncode else None


def diagnose(error: str, root: Path = Path("/")) -> str:
    return f"The sandbox cannot start: {error.rstrip('.')}. {_fix(error, root)}"


def _fix(error: str, root: Path) -> str:
    def setting(name: str) -> str | None:
        try:
            return (root / "proc/sys" / name.replace(".", "/")).read_text().strip()
        except OSError:
            return None

    if sys.platform == "darwin":
        return ON_A_MAC
    if "Unknown option" in error:
        return TOO_OLD
    if not DENIAL.search(error):
        return UNKNOWN
    for name, value in (("user.max_user_namespaces", 15000), ("kernel.unprivileged_userns_clone", 1)):
        if setting(name) == "0":
            return DISABLED.format(f"{name}={value}")
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return CONTAINER
    return APPARMOR if setting("kernel.apparmor_restrict_unprivileged_userns") == "1" else UNKNOWN
