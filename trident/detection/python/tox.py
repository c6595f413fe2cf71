"""What tox installs and runs in its default environment. Trident runs the same without tox, for one Python."""

import re
from dataclasses import dataclass

from trident.detection.files import Files, items, sections, table, word, words
from trident.detection.shell import Call, calls_in

# A line that holds only for some environments, such as `django42: Django>=4.2`.
CONDITIONAL = re.compile(r"[\w!{},. -]+:\s")
POSITIONAL = re.compile(r"\{posargs:?([^}]*)\}|\[\]")
ROOT = re.compile(r"\{(toxinidir|tox_root)\}")


@dataclass(frozen=True)
class Tox:
    source: str
    deps: list[str]
    extras: list[str]
    groups: list[str]
    calls: list[Call]


def read(files: Files) -> Tox:
    own = table(files.toml("pyproject.toml"), "tool", "tox")
    places = {
        "tox.ini": table(files.ini("tox.ini"), "testenv"),
        "tox.toml": table(files.toml("tox.toml"), "env_run_base"),
        "setup.cfg": table(files.ini("setup.cfg"), "testenv"),
        "pyproject.toml": table(own, "env_run_base") or table(sections(word(own, "legacy_tox_ini")), "testenv"),
    }
    source, section = next(((path, section) for path, section in places.items() if section), ("", {}))

    def lines(*keys: str) -> list[str]:
        written = [ROOT.sub(".", line) for key in keys for line in words(section, key)]
        return [line.partition(" #")[0] for line in written if line and not CONDITIONAL.match(line)]

    pairs = (line.partition("=") for line in lines("setenv", "set_env"))
    env = {name.strip(): value.strip() for name, _, value in pairs}
    env |= {name: word(value) for name, value in table(section, "set_env").items()}
    script = "\n".join([*lines("commands"), *(" ".join(words(command)) for command in items(section, "commands"))])
    script = POSITIONAL.sub(lambda match: match[1] or "", script).replace("{envpython}", "python")
    return Tox(
        source,
        [line for line in lines("deps") if "{" not in line],
        [name for line in lines("extras") for name in re.findall(r"[\w.-]+", line)],
        lines("dependency_groups"),
        calls_in(script, source, {name: value for name, value in env.items() if value and "{" not in value}),
    )
