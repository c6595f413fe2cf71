"""Reading what an agent's process wrote, which may be cut, mixed with other text, or of any shape."""

import json
import re
import textwrap
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from trident.agents.protocol import Fault, FaultKind
from trident.agents.text import shorten, storable

Event = dict[str, Any]

# Far below Python's own limit, so that whatever was decoded can also be printed.
MAX_DEPTH = 100
_PLAIN = json.JSONDecoder()

ADVICE: dict[FaultKind, str] = {
    "passing": "The model's service failed or could not be reached.",
    "auth": "The model's service refused this agent's key or sign-in.",
    "credit": "The account has no credit left, or has reached its spending limit.",
    "limit": "The account has reached its usage limit.",
    "context": "The task outgrew the model's context. A smaller brief may fit.",
    "turns": "The agent used all its turns without finishing.",
    "budget": "The agent used up its allowance from the budget.",
    "no_result": "The agent finished without giving a result.",
    "crashed": "The agent failed.",
}
# The services say this with status 400 or 429, which otherwise mean a bad request and a short wait.
NO_CREDIT = re.compile(
    r"credit balance is too low|reached your (specified )?(workspace )?API usage limits|account's monthly spend limit"
    r"|insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded|spend(ing)? cap|credits are depleted",
    re.IGNORECASE,
)


def fault(kind: FaultKind, detail: str, reset: datetime | None = None) -> Fault:
    return Fault(kind, f"{ADVICE[kind]} {storable(shorten(detail.strip(), 600))}".strip(), reset)


def moment(seconds: object) -> datetime | None:
    """From seconds since 1970."""
    return datetime.fromtimestamp(seconds, UTC) if isinstance(seconds, int | float) and 0 < seconds < 2**35 else None


def crash(code: int, stderr: str) -> Fault:
    return fault("crashed", f"Its exit status was {code}. {stderr.strip()}")


def json_object(text: str, decoder: json.JSONDecoder = _PLAIN) -> dict[str, Any] | None:
    try:
        value = decoder.decode(text)
    except (ValueError, RecursionError):
        return None
    is_flat = text.count("[") + text.count("{") < MAX_DEPTH
    return value if isinstance(value, dict) and (is_flat or _is_shallow(value)) else None


def result_object(text: str) -> dict[str, Any] | None:
    """JSON keeps the last of two equal keys, by which a second, empty list of findings would hide the first."""
    return json_object(text, json.JSONDecoder(object_pairs_hook=_said_once))


def _said_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(said := dict(pairs)) < len(pairs):
        raise ValueError("A key is repeated.")
    return said


def _is_shallow(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        groups = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [part for group in groups for part in group]
    return not level


def events(stdout: str) -> list[Event]:
    # Not splitlines, which also splits at separators that JSON allows inside a string.
    lines = (line for line in stdout.split("\n") if line.startswith('{"') and '"type":' in line)
    return [event for line in lines if (event := json_object(line))]


def count(numbers: Event, *names: str) -> int:
    """The sum of the named token counts, leaving out any that is absent or absurd."""
    return sum(number for name in names if isinstance(number := numbers.get(name), int) and 0 <= number < 2**31)


def indented(output: str) -> str:
    """A tool's output as a log shows it."""
    return textwrap.indent(shorten(output, 2000).strip("\n"), "    ")


def tool_call(name: str, arguments: object) -> str:
    """A call as a log shows it: a command as it was typed, and another tool by its subject."""
    match arguments:
        case {"command": str(command)} if name in ("Bash", "bash", "run_shell_command"):
            return f"$ {shorten(command, 2000)}"
        case {"file_path": str(subject)} | {"filePath": str(subject)} | {"pattern": str(subject)}:
            return f"> {name} {subject}"
    return f"> {name} {shorten(json.dumps(arguments, ensure_ascii=False), 2000)}"


def log(entries: Iterable[str]) -> str:
    return storable("".join(f"{entry}\n" for entry in entries if entry))


def kind_of_status(status: int) -> FaultKind:
    """What an HTTP error from a model's service means, when nothing more is known."""
    if status in (401, 403):
        return "auth"
    if status == 402:
        return "credit"
    return "passing" if status in (408, 409, 429) or status >= 500 else "crashed"
