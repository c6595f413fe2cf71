"""The parts of a monorepo, each with its own paths, commands and house rules."""

import re
from collections.abc import Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Protocol

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic_core import PydanticCustomError

from trident.projects.values import CheckName, Checks, Command, PathPattern


class Component(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    paths: Annotated[list[PathPattern], Field(min_length=1, max_length=100)]
    depends_on: list[CheckName] = []
    setup: Command | None = None
    checks: Checks | None = None
    test_one: Command | None = None
    house_rules: str | list[str] = ""


class Root(Protocol):
    """What holds for the whole repository."""

    @property
    def setup(self) -> str | None: ...
    @property
    def checks(self) -> dict[str, str] | None: ...
    @property
    def test_one(self) -> str | None: ...
    @property
    def house_rules(self) -> str | list[str]: ...


def _in_order(components: dict[str, Component]) -> list[str]:
    """Each after those that it depends on."""
    return list(TopologicalSorter({name: each.depends_on for name, each in components.items()}).static_order())


def _can_be_ordered(components: dict[str, Component]) -> dict[str, Component]:
    try:
        unknown = set(_in_order(components)) - set(components)
    except CycleError as error:
        raise PydanticCustomError(
            "cycle", "They depend in a circle: {way}", {"way": " → ".join(error.args[1])}
        ) from None
    if unknown:
        raise PydanticCustomError("unknown", "There is no component {name} to depend on", {"name": min(unknown)})
    return components


Components = Annotated[dict[CheckName, Component], Field(max_length=200), AfterValidator(_can_be_ordered)]


def touched_by(components: dict[str, Component], changed: Collection[str]) -> list[str]:
    """Those that hold a changed file, and then all that depend on them. A file that belongs to none touches all."""
    held = {name: set(GitIgnoreSpec.from_lines(each.paths).match_files(changed)) for name, each in components.items()}
    names = [name for name, files in held.items() if files]
    has_strays = bool(set(changed).difference(*held.values()))
    for name in _in_order(components):
        if name not in names and (has_strays or set(components[name].depends_on) & set(names)):
            names.append(name)
    return names


def combined(root: Root, components: dict[str, Component], names: list[str]) -> dict[str, object]:
    """The root's commands and rules with those of `names`. Set-up also covers what they depend on."""
    order, needed = _in_order(components), set(names)
    for name in reversed(order):
        needed |= set(components[name].depends_on if name in needed else ())
    setups = [root.setup, *(components[name].setup for name in order if name in needed)]
    chosen = {name: components[name] for name in order if name in names}
    checks = {f"{name}: {check}": run for name, each in chosen.items() for check, run in (each.checks or {}).items()}
    rules = [
        f"For {name} ({', '.join(each.paths)}):\n{rules_text(each.house_rules)}"
        for name, each in chosen.items()
        if each.house_rules
    ]
    return {
        # In subshells, so that one's `cd` does not move the next.
        "setup": "\n".join(f"(\n{command}\n)" for command in dict.fromkeys(filter(None, setups))) or None,
        "checks": (root.checks or {}) | checks,
        "test_one": _first([*(components[name].test_one for name in names[:1]), root.test_one])
        or _first(components[name].test_one for name in names),
        "house_rules": "\n\n".join(filter(None, [rules_text(root.house_rules), *rules])),
    }


def own_test_one(components: dict[str, Component], test: str) -> str | None:
    """That of the component which holds the file that the test's name begins with."""
    path = re.split(r"[:#]", test.removeprefix("./"))[0]
    holders = (each for each in components.values() if GitIgnoreSpec.from_lines(each.paths).match_file(path))
    return _first(each.test_one for each in holders)


def rules_text(rules: str | list[str]) -> str:
    return rules if isinstance(rules, str) else "\n".join(f"- {rule}" for rule in rules)


def _first(commands: Iterable[str | None]) -> str | None:
    return next(filter(None, commands), None)
