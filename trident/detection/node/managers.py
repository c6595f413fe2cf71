"""npm, pnpm and yarn: which one a project uses, and how set-up gets it."""

import re
import shlex
from dataclasses import dataclass

from trident.detection.files import Files, word

LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "package-lock.json": "npm", "npm-shrinkwrap.json": "npm"}
DECLARED = re.compile(r"(npm|pnpm|yarn)@(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)")
PNPM_BY_LOCK = {"5": "7", "6": "8"}
# Scripts call their package manager by name, so it must be on PATH.
ON_PATH = 'PATH="$HOME/.local/bin:$PATH" '


@dataclass(frozen=True)
class Manager:
    # How a command starts it.
    program: str
    setup: list[str]
    lock: str
    # How a command starts a dependency's program.
    starter: str = "npx"

    def run(self, script: str) -> str:
        return f"{self.program} run {shlex.quote(script)}"


def manager_of(files: Files) -> Manager:
    declared = DECLARED.match(word(files.json("package.json"), "packageManager"))
    name, version = declared.groups() if declared else ("", "")
    lock = files.first(*(path for path, owner in LOCKS.items() if name in ("", owner)))
    name = name or LOCKS.get(lock, "pnpm" if "pnpm-workspace.yaml" in files else "npm")
    if name == "npm":
        return Manager(name, ["npm ci" if lock else "npm install --no-package-lock"], lock)
    version = version or _series(files, name, lock)
    program, package, starter = ON_PATH + name, name, "npx"
    option = "--frozen-lockfile" if lock else "--no-lockfile"
    if name == "yarn" and not version.startswith("1"):  # These may keep no node_modules for npx to look in.
        package, starter, option = "@yarnpkg/cli-dist", f"{program} run", "--immutable" if lock else "--no-immutable"
    setup = [f"npm install --global --prefix ~/.local {package}@{version}", f"{program} install {option}"]
    return Manager(program, setup, lock, starter)


def _series(files: Files, name: str, lock: str) -> str:
    if name == "yarn":
        return "4" if ".yarnrc.yml" in files or "__metadata:" in files.text(lock) else "1"
    written = re.match(r"lockfileVersion: ['\"]?(\d+)", files.text(lock))
    return PNPM_BY_LOCK.get(written[1] if written else "", "10")
