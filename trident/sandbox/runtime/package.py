"""The runtime's npm package. `python -m trident.sandbox.runtime.package FOLDER` installs it."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from trident.sandbox.room import RoomError

# Exact, because confine.mjs calls modules that the package does not promise to keep.
PACKAGE, VERSION = "@anthropic-ai/sandbox-runtime", "0.0.78"
FOLDER = f"sandbox-runtime-{VERSION}"
CHECKOUT_TOOLS = Path(__file__).resolve().parents[3] / ".tools"
NEEDS_NODE = "This sandbox needs Node.js and npm. Install them, for example with `brew install node`."


def install(tools: Path) -> None:
    if (tools / FOLDER).exists():
        return
    if not (npm := shutil.which("npm")):
        raise RoomError(NEEDS_NODE)
    print(f"Installing {PACKAGE} {VERSION} into {tools}", file=sys.stderr)
    tools.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tools.absolute(), prefix=".partial") as scratch:
        (draft := Path(scratch, FOLDER)).mkdir()
        options = ["--ignore-scripts", "--global=false", "--no-audit", "--no-fund", "--loglevel=error"]
        if subprocess.call([npm, "install", "--prefix", draft, *options, f"{PACKAGE}@{VERSION}"], stdout=sys.stderr):
            raise RoomError(f"npm could not install {PACKAGE}. Check the network and npm's registry setting.")
        draft.rename(tools / FOLDER)


def confinement(tools: Path, platform: str, policy: Mapping[str, object]) -> list[str]:
    """The words to put before a command, ending in a shell that runs its arguments."""
    found = next((each / FOLDER for each in (tools, CHECKOUT_TOOLS) if (each / FOLDER).exists()), None)
    if found is None:
        command = shlex.join([sys.executable, "-m", __name__, str(tools)])
        raise RoomError(f"{PACKAGE} is not installed, and Trident runs nothing outside its sandbox. Run `{command}`.")
    if not (node := shutil.which("node")):
        raise RoomError(NEEDS_NODE)
    policy = {**policy, "command": 'exec "$@"', "binShell": "/bin/sh", "needsNetworkRestriction": True}
    request = json.dumps({"runtime": str(found / "node_modules" / PACKAGE), "platform": platform, "policy": policy})
    # The runtime freezes names such as .gitmodules and .vscode beneath its working directory. A change may need to
    # edit those, and nothing on the host acts on a checkout's copies, so it is given an empty one.
    with tempfile.TemporaryDirectory() as empty:
        script = Path(__file__).with_name("confine.mjs")
        ran = subprocess.run([node, script], input=request, cwd=empty, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise RoomError(f"{PACKAGE} failed: {ran.stderr.strip()[-1000:]}")
    return [*shlex.split(ran.stdout), "sh"]


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except RoomError as error:
        sys.exit(str(error))
