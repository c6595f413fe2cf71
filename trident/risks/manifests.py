"""Files of settings, read as data, so that a rule can ask which setting changed."""

import configparser
import json
from collections.abc import Iterator
from typing import Any

from trident.risks.diff import Side
from trident.toml import parse_toml

Key = tuple[str, ...]


class Unreadable(Exception):
    pass


def settings_in(side: Side) -> dict[Key, Any]:
    """Each value that is not a table, by the keys that lead to it."""
    if not side.text.strip():
        return {}
    try:
        if side.path.endswith(".json"):
            return dict(_leaves(json.loads(side.text)))
        if side.path.endswith((".cfg", ".ini")):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(side.text)
            return dict(_leaves({name: dict(section) for name, section in parser.items()}))
        return dict(_leaves(parse_toml(side.text)))
    except (ValueError, RecursionError, configparser.Error):
        raise Unreadable from None


def _leaves(data: object, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _leaves(value, (*key, name))
    elif key:
        yield key, data


def changed_keys(old: Side, new: Side) -> list[Key]:
    before, after = settings_in(old), settings_in(new)
    return [key for key in after | before if before.get(key) != after.get(key)]
