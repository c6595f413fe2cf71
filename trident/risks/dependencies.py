"""Packages that a change brings in. Another version of one that is already used is not new."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from trident.risks.diff import SUBMODULE, Diff, Side
from trident.risks.flag import Place, place
from trident.risks.manifests import Unreadable, settings_in

LOCK_FILES = {
    *("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "deno.lock"),
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pixi.lock", "Cargo.lock", "go.sum", "Gemfile.lock"),
    *("composer.lock", "mix.lock", "pubspec.lock", "Podfile.lock", "Package.resolved", "packages.lock.json"),
    *("gradle.lockfile", "flake.lock", ".terraform.lock.hcl"),
}
LOCKED_HOST = re.compile(
    r"""(?:resolved|tarball|source|registry|remote|url =)\W{1,5}(?:\w{1,10}\+)?\w{1,10}://([^/"'\s]+)"""
)
TABLE = re.compile(r"(?:\w*[dD]ependencies|(?:dev|build)-dependencies|require(?:-dev)?|(?:dev-)?packages)\Z")
LISTS = re.compile(r"dependenc|requires|extras_require")
REQUIREMENT = re.compile(r"[ \t]*+([A-Za-z0-9][\w.-]*+)(?:\[[^\]]*+\])?[ \t]*+(@[ \t]*+[^\s@#;]++|(?=[<>=!~;#(\\]|$))")
ELSEWHERE = re.compile(r"[ \t]*+((?:-[if]|--(?:extra-)?index-url|--find-links)[ =]\S+|(?:-e )?[\w+]++://[^\s@#]+)")
# A package that comes from somewhere else is another package.
SOURCES = ("git", "url", "registry", "package", "index")


def _python(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if found := ELSEWHERE.match(line):
            yield re.sub(r"//[^/]*@", "//", found[1])
        elif found := REQUIREMENT.match(line):
            yield f"{re.sub(r'[-_.]+', '-', found[1]).lower()} {'(from an address)' * bool(found[2])}".strip()


def _in_settings(side: Side) -> Iterator[str]:
    settings = settings_in(side)
    for key, value in settings.items():
        at = next((index for index, part in enumerate(key[:-1]) if TABLE.match(part)), None)
        if isinstance(value, list) or side.path.endswith(".cfg"):
            if any(map(LISTS.search, key)) and not (at is not None and key[at + 2 :]):
                yield from _python([str(each) for each in value] if isinstance(value, list) else value.split("\n"))
        elif at is not None and key[:2] != ("tool", "setuptools"):
            name, detail = key[at + 1], key[at + 2 :]
            is_own = any((*key[: at + 2], word) in settings for word in ("path", "workspace"))
            if is_own or str(value).startswith(("workspace:", "file:", "link:")):
                continue
            is_elsewhere = detail[-1] in SOURCES if detail else bool(re.match(r"(?!catalog:)[\w+-]+[:/]", str(value)))
            if is_elsewhere:
                yield f"{name} (from an address)"
            elif detail in ((), ("version",)) and name not in ("python", "php"):
                yield name
        elif (key[0] == "patch" or key[:3] == ("tool", "uv", "sources")) and key[-1] in SOURCES:
            yield f"{key[-2]} (from an address)"


def _matching(pattern: str) -> Callable[[Side], Iterator[str]]:
    return lambda side: (found[found.lastindex or 0] for found in re.finditer(pattern, side.text, re.MULTILINE))


def _in_setup_py(side: Side) -> Iterator[str]:
    for block in re.findall(r"_requires?\W{1,4}[\[{](?>[^\[\]{}]|\[[^\[\]]*+\])*+", side.text):
        yield from _python(re.findall(r"""["']([^"'\n]++)["'](?!:)""", block))


READERS: dict[str, Callable[[Side], Iterator[str]]] = {
    r"(package|composer)\.json|(pyproject|Cargo)\.toml|Pipfile|setup\.cfg": _in_settings,
    r"([\w-]*requirements[\w.-]*|requirements/[\w.-]+)\.(txt|in)": lambda side: _python(side.lines),
    r"setup\.py": _in_setup_py,
    r"go\.mod": _matching(r"^(?:require |\t)([^\s/]\S*?)(?:/v\d+)? v\S++(?! // indirect| =>)|=> ([^\s.]\S*+)"),
    r"Gemfile|[\w.-]+\.gemspec": _matching(r"""(?:\bgem|_dependency)[ (]["']([\w.-]+)"""),
    r"pom\.xml": _matching(r"<artifactId>([\w.-]+)<"),
    r"build\.gradle(\.kts)?|libs\.versions\.toml": _matching(r"""["']([\w.-]++:[\w.-]++)[:"']"""),
    r"[\w.-]+\.(csproj|props)": _matching(r'<Package(?:Reference|Version) Include="([\w.-]+)"'),
}


def reader_of(path: str) -> Callable[[Side], Iterator[str]] | None:
    return next((read for name, read in READERS.items() if re.search(rf"(?:\A|/)(?:{name})\Z", path)), None)


def new_dependencies(diff: Diff) -> Iterator[Place]:
    manifests = [(file, read) for file in diff if (read := reader_of(file.path))]
    known = set[str]()
    for file, read in manifests:
        with suppress(Unreadable):
            known.update(read(file.old))
    for file, read in manifests:
        with suppress(Unreadable):  # Such a file is flagged as configuration.
            for name in dict.fromkeys(name for name in read(file.new) if name not in known):
                yield file.mention(name.split()[0], name)
    for file in diff:
        if file.new.mode == SUBMODULE and file.old.mode != SUBMODULE:
            yield place(file.path, note="A submodule")
        elif file.name in LOCK_FILES and not file.is_new:
            hosts = set(LOCKED_HOST.findall(file.old.text))
            for line, found in file.added(LOCKED_HOST):
                if hosts and found[1] not in hosts:
                    hosts.add(found[1])
                    yield place(file.path, line, f"Downloads from {found[1].rpartition('@')[2]}")
