"""Set-up with pip: requirements files, dependency groups, and the project itself with its extras."""

import posixpath
import re
import shlex

from trident.detection.files import Files, table, words
from trident.detection.python.install import Install, has_package, wanted
from trident.detection.python.tox import Tox
from trident.detection.shell import joined

PIP = ".venv/bin/pip install"
REQUIREMENTS = re.compile(r"([\w-]*requirements[\w.-]*|requirements/[\w.-]+|tests?/[\w-]*requirements[\w-]*)\.txt")
NAMED_LIST = re.compile(r"(?m)(?:^| )(?:-r ?|--requirement[= ])(\S+)")


def install(files: Files, ci: str, python: str, tox: Tox) -> Install:
    project, said = files.toml("pyproject.toml"), "\n".join([*re.findall(r"pip3? install .*", ci), *tox.deps])
    extras, offered = _extras(files, said, tox), table(project, "dependency-groups")
    groups = wanted(offered, [*tox.groups, *re.findall(r"--group[= ](\S+)", said)])
    lists, package = _requirements(files, said), _package(files)
    needs, loose = words(project, "project", "dependencies"), [line for line in tox.deps if line[:1].isalnum()]
    if not package:
        loose += [*needs, *(line for name in extras for line in words(extras, name))]
    arguments = [*(each for path in lists for each in ("-r", path)), *(f"--group={name}" for name in groups), *loose]
    commands = [f"{python} -m venv .venv"]
    if groups:
        commands.append(f"{PIP} --quiet 'pip>=25.1'")
    if arguments:
        commands.append(f"{PIP} {shlex.join(arguments)}")
    if package:  # On its own, since pip refuses it beside a list with hashes.
        commands.append(f"{PIP} -e " + shlex.quote(f".[{','.join(extras)}]" if extras else "."))
    included = [
        joined(posixpath.dirname(path), name) for path in lists for name in NAMED_LIST.findall(files.text(path))
    ]
    declared = [needs, loose, *extras.values(), *(offered[name] for name in groups), *map(files.text, lists + included)]
    sources = [package or files.first("pyproject.toml"), *lists, tox.source if tox.deps else ""]
    return Install(commands, sources, declared)


def _package(files: Files) -> str:
    """The manifest that pip builds from. An application has none."""
    project = files.toml("pyproject.toml")
    is_built = "build-system" in project and ("project" in project or "setup.cfg" in files)
    return files.first("setup.py") or ("pyproject.toml" if is_built or has_package(files) else "")


def _extras(files: Files, said: str, tox: Tox) -> dict[str, object]:
    in_script = files.text("setup.py").partition("extras_require")[2]
    offered = {
        **dict.fromkeys(re.findall(r"""["']([\w-]+)["']\s*:""", in_script), in_script),
        **table(files.ini("setup.cfg"), "options.extras_require"),
        **table(files.toml("pyproject.toml"), "project", "optional-dependencies"),
    }
    asked = [*tox.extras, *re.split(r"[,\s]+", ",".join(re.findall(r"\.\[([^]]*)\]", said)))]
    return {name: offered[name] for name in wanted(offered, asked) if not name.startswith("doc")}


def _requirements(files: Files, said: str) -> list[str]:
    """Those that CI or tox installs, or else the main one and the one for tests."""
    named = dict.fromkeys(joined("", path) for path in NAMED_LIST.findall(said))
    if chosen := [path for path in named if path in files and "doc" not in path]:
        return chosen
    offered = [path for path in files.sizes if REQUIREMENTS.fullmatch(path)]
    for_tests = [path for kind in ("test", "dev", "local") for path in offered if kind in path]
    return [*filter(None, [files.first("requirements.txt", "requirements/base.txt")]), *for_tests[:1]]
