"""Which of the host's folders hold the programs that a room needs."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

# A variable that moves the toolchain, its usual place under the home, and the part of it that holds no credentials.
TABLE = [
    ("PYENV_ROOT", ".pyenv", ""),
    ("NVM_DIR", ".nvm", "versions"),
    ("CARGO_HOME", ".cargo", "bin"),
    ("RUSTUP_HOME", ".rustup", ""),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", ""),
    ("UV_TOOL_DIR", ".local/share/uv/tools", ""),
    ("JAVA_HOME", None, ""),
    ("GOROOT", None, ""),
]
# The rest would send a tool's downloads to a read-only folder.
TOLD_TO_THE_ROOM = {"PYENV_ROOT", "RUSTUP_HOME", "UV_PYTHON_INSTALL_DIR", "JAVA_HOME", "GOROOT"}
VERSION_CHOICES = ("PYENV_VERSION", "RUSTUP_TOOLCHAIN")


def search_path(environ: Mapping[str, str]) -> list[Path]:
    """PATH's folders, without Trident's own virtual environment."""
    own = Path(sys.prefix, "bin").resolve() if sys.prefix != sys.base_prefix else None
    folders = dict.fromkeys(Path(entry) for entry in os.get_exec_path(environ))
    return [folder for folder in folders if folder.is_absolute() and os.path.isdir(folder) and folder.resolve() != own]


def installed(environ: Mapping[str, str], home: Path) -> tuple[list[Path], dict[str, str]]:
    """The table's folders that exist, and the variables by which tools find them from another home."""
    folders, variables = [], {name: environ[name] for name in VERSION_CHOICES if name in environ}
    for variable, usual, part in TABLE:
        place = environ.get(variable) or usual
        if place and os.path.isdir(home / place / part):
            folders.append(home / place / part)
            if variable in TOLD_TO_THE_ROOM:
                variables[variable] = str(home / place)
    return folders, variables


def extra(environ: Mapping[str, str]) -> list[Path]:
    return [Path(entry).expanduser() for entry in environ.get("TRIDENT_ROOM_PATHS", "").split(os.pathsep) if entry]


def python_needs(python: Path) -> list[Path]:
    """What an interpreter needs to run. Its whole prefix would be too much: that may be ~/.local."""
    needs, base = [python], python.resolve()
    environment = python.parent.parent
    if (config := environment / "pyvenv.cfg").is_file():
        settings = (line.partition("=") for line in config.read_text().splitlines())
        homes = [Path(value.strip(), "python3") for key, _, value in settings if key.strip() == "home"]
        needs += [environment, *homes]
        if homes and base.is_relative_to(environment.resolve()):  # Made with --copies.
            base = homes[0].resolve()
    needs += [base.parent.parent / "lib", base.parent.parent / "lib64"]
    return [path for path in needs if path.exists()]
