"""Rendering the prompt templates."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django.template import Context, Engine, Library

from trident.agents.text import storable

register = Library()


@register.filter
def fence(value: object, name: str) -> str:
    """Mark text as data. The tags hold a hash of the text, so the text cannot contain them."""
    text = storable("\n".join(map(str, value)) if isinstance(value, list) else str(value)).strip("\n")
    tag = f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def render(name: str, facts: Mapping[str, object]) -> str:
    context = Context(dict(facts), autoescape=False, use_l10n=False)
    return _engine().get_template(f"{name}.md").render(context).strip() + "\n"


@cache
def _engine() -> Engine:
    return Engine(dirs=[str(Path(__file__).with_name("prompts"))], builtins=[__name__], autoescape=False)
