"""The checkout's own copies of the vendors' CLIs. `python -m tests.support.clis` installs them.

Those that only the long tests use are installed with `--all`.
"""

import sys
from pathlib import Path

from trident.agents.install import InstallError, install, installed
from trident.agents.kinds import RELEASES

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
LONG = ("gemini", "opencode")


def path(kind: str) -> Path:
    executable = installed(kind, TOOLS)
    if executable is None:
        raise InstallError(
            f"{kind} is not in {TOOLS}. Run {'scripts/test --all' if kind in LONG else 'scripts/setup --tests'}."
        )
    return executable


def main() -> None:
    for kind, release in RELEASES.items():
        if (kind not in LONG or "--all" in sys.argv) and not installed(kind, TOOLS):
            print(f"setup: installing {release.package} {release.version} into .tools", file=sys.stderr)
            try:
                install(kind, TOOLS)
            except InstallError as error:
                sys.exit(f"setup: {error}")


if __name__ == "__main__":
    main()
