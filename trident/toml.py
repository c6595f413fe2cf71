"""TOML from repositories and forms."""

import re
import tomllib
from typing import Any

MAX_KEY_PARTS = 32

_PART = r"""[ \t]*+(?:[\w-]++|"(?>[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[{{,\[])(?:{_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. tomllib's memory grows with the square of a key's parts, so 100 KB could take 10 GB."""
    if _DEEP_KEY.search(text):
        raise ValueError(f"a key has at most {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
