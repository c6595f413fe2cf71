"""The packages of a Node workspace, and which of them need which."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter

from trident.detection.files import Files, table, word, words
from trident.detection.shell import joined

KINDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
MOST = 200


@dataclass(frozen=True)
class Member:
    name: str
    folder: str
    package: dict[str, object]
    depends_on: list[str] = field(default_factory=list)

    @property
    def pattern(self) -> str:
        return "/" + re.sub(r"([*?[\]\\])", r"\\\1", self.folder) + "/"


def members(files: Files) -> list[Member]:
    """None where they cannot be components: there are too many, or they depend in a circle."""
    root = files.json("package.json")
    globs = words(files.yaml("pnpm-workspace.yaml"), "packages")
    globs = globs or words(root, "workspaces") or words(root, "workspaces", "packages")
    manifests = [path for path in files.sizes if path.endswith("/package.json") and "node_modules/" not in path]
    folders = [folder for folder in map(posixpath.dirname, manifests) if _is_listed(folder, globs)]
    if len(folders) > MOST:
        return []
    files.load(f"{folder}/package.json" for folder in folders)
    found = [Member(folder[-80:], folder, files.json(f"{folder}/package.json")) for folder in folders]
    names = {word(member.package, "name"): member.name for member in found}
    for member in found:
        needed = {names[name] for kind in KINDS for name in table(member.package, kind) if name in names}
        member.depends_on.extend(sorted(needed - {member.name}))
    try:
        TopologicalSorter({member.name: member.depends_on for member in found}).prepare()
    except CycleError:
        return []
    return found


def _is_listed(folder: str, globs: list[str]) -> bool:
    matching = [glob for glob in globs if _matches(folder, joined("", glob.removeprefix("!")))]
    return bool(matching) and not any(glob.startswith("!") for glob in matching)


def _matches(folder: str, glob: str) -> bool:
    """fnmatch's * also crosses a slash, as only ** should."""
    if "**" in glob:
        return fnmatchcase(folder, glob.replace("**/", "*")) or fnmatchcase(f"{folder}/", glob.replace("**/", "*"))
    return fnmatchcase(folder, glob) and folder.count("/") == glob.count("/")
