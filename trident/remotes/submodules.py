"""Where a commit's submodules come from."""

import re
from dataclasses import dataclass

from trident.vcs.git import text
from trident.vcs.mirror import Mirror


@dataclass(frozen=True)
class Submodule:
    url: str
    pin: str


def submodules_at(mirror: Mirror, commit: str) -> dict[bytes, Submodule]:
    """By path. One that .gitmodules does not name, or sets to `update = none`, is left out, as git leaves it."""
    listed = mirror.run("config", "-z", "--no-includes", "--list", f"--blob={commit}:.gitmodules", allow=(0, 1, 128))
    sections: dict[bytes, dict[bytes, bytes]] = {}
    for row in listed.stdout.split(b"\0")[:-1]:
        name, _, value = row.partition(b"\n")
        section, _, key = name.rpartition(b".")
        sections.setdefault(section, {})[key] = value
    pins = mirror.pins(commit)
    return {
        each[b"path"]: Submodule(text(each[b"url"]), pins[each[b"path"]])
        for each in sections.values()
        if each.get(b"path") in pins and b"url" in each and each.get(b"update") != b"none"
    }


def absolute(url: str, parent: str) -> str:
    """A URL that starts with ./ or ../ is relative to the repository that holds the submodule."""
    if not url.startswith(("./", "../")):
        return url
    parent = parent.rstrip("/") + "/"
    while url.startswith(("./", "../")):
        step, url = url.split("/", 1)
        if step == "..":
            parent = re.sub(r"[^/:]*/\Z", "", parent)
    return parent + url
