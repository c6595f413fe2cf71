"""The settings that onboarding tries, in the one form that detection, agents and people all give them."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any, Self

import tomli_w
from django.core.exceptions import ValidationError

from trident.projects.settings import Commands, Policy, Settings
from trident.sandbox.room import variable_problem
from trident.toml import parse_toml

# Each with the value that overrides a repository's own with nothing.
NOTHING: dict[str, object] = {"setup": "", "test_one": "", "format": "", "checks": {}, "services": {}, "components": {}}
MAX_TEXT, MAX_VARIABLES, MAX_VALUE = 100_000, 50, 2000


def commands_of(commands: Commands) -> dict[str, Any]:
    """Only what is set, so that two which mean the same are equal."""
    dumped = commands.model_dump(include=set(NOTHING), exclude_defaults=True)
    return {key: dumped[key] for key in NOTHING if dumped.get(key)}


def in_effect(settings: Settings, file: Policy) -> dict[str, Any]:
    """With the components as they were written, not folded in."""
    unset = {key: value for key, value in commands_of(file).items() if getattr(settings, key) is None}
    return unset | commands_of(settings)


@dataclass(frozen=True)
class Recipe:
    settings: dict[str, Any]
    variables: dict[str, str]

    @classmethod
    def parse(cls, settings: Mapping[str, object], variables: object) -> Self:
        if others := sorted(set(settings) - set(NOTHING)):
            raise ValidationError(f"“{others[0]}” is not tried here. The settings are: {', '.join(NOTHING)}.")
        return cls(commands_of(Commands.parse(dict(settings))), _variables(variables))

    @classmethod
    def from_toml(cls, text: str) -> Self:
        if len(text) > MAX_TEXT:
            raise ValidationError(f"The settings hold at most {MAX_TEXT:,} characters.")
        try:
            tables = parse_toml(text)
        except ValueError as error:
            raise ValidationError(f"This is not valid TOML: {error}.") from None
        variables = tables.pop("variables", {})
        return cls.parse(tables, variables)

    @property
    def toml(self) -> str:
        variables = {"variables": self.variables} if self.variables else {}
        return tomli_w.dumps(self.settings | variables, multiline_strings=True)

    @property
    def policy(self) -> Policy:
        """As a run that touches every component would have it."""
        return Policy.parse(self.settings).under(Settings())

    @property
    def lines(self) -> dict[tuple[str, ...], str]:
        """Every single value, by its place."""
        return _flat(self.settings | {"variables": self.variables})

    def without(self, places: Iterable[Sequence[str]]) -> "Recipe":
        settings = deepcopy(self.settings)
        for *tables, key in places:
            del reduce(getitem, tables, settings)[key]
        return Recipe(settings, self.variables)

    def over(self, file: Policy) -> dict[str, object]:
        """What an admin must choose for these settings to be in effect beside the repository's own."""
        own = commands_of(file)
        return {
            key: None if self.settings.get(key) == own.get(key) else self.settings.get(key, nothing)
            for key, nothing in NOTHING.items()
        }


def _flat(table: Mapping[str, object], place: tuple[str, ...] = ()) -> dict[tuple[str, ...], str]:
    lines: dict[tuple[str, ...], str] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value:
            lines |= _flat(value, (*place, key))
        elif isinstance(value, dict):
            lines |= {(*place, key): "(defaults)"} if place else {}
        else:
            lines[(*place, key)] = ", ".join(value) if isinstance(value, list) else str(value)
    return lines


def _variables(variables: object) -> dict[str, str]:
    if not isinstance(variables, dict) or len(variables) > MAX_VARIABLES:
        raise ValidationError(f"variables: Give a table of at most {MAX_VARIABLES}.")
    for name, value in variables.items():
        if problem := variable_problem(name):
            raise ValidationError(f"variables: {problem}")
        if not isinstance(value, str) or "\0" in value or len(value.encode()) > MAX_VALUE:
            raise ValidationError(f"variables: {name} must be text in quotes, of at most {MAX_VALUE:,} bytes.")
    return variables
