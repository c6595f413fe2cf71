"""Reading what an agent's process wrote, which may be cut, mixed with other text, or of any shape."""

import json
from typing import Any

from trident.agents.protocol import Fault, FaultKind
from trident.agents.text import shorten, storable

ADVICE: dict[FaultKind, str] = {
    "passing": "The model's service failed or could not be reached.",
    "auth": "The model's service refused the key. Check this agent's key.",
    "credit": "The account has no credit left. Add some, then retry.",
    "limit": "The account has reached its usage limit.",
    "context": "The task outgrew the model's context. A smaller brief may fit.",
    "turns": "The agent used all its turns without finishing.",
    "no_result": "The agent finished without giving a result.",
    "crashed": "The agent failed.",
}


def fault(kind: FaultKind, detail: str) -> Fault:
    return Fault(kind, f"{ADVICE[kind]} {storable(shorten(detail.strip(), 600))}".strip())


def crash(code: int, stderr: str) -> Fault:
    return fault("crashed", f"Its exit status was {code}. {stderr.strip()}")


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
