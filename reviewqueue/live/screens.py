"""The live part of each page. A view and a socket draw it with the same code, so they cannot differ in what it shows.

A fragment holds nothing that a person types in and no CSRF token: those stay in the page around it.
"""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol
from zlib import crc32

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from trident.accounts.models import User


@dataclass(frozen=True)
class Drawing:
    # The facts that it was drawn from, which the page around it shares.
    context: dict[str, Any]
    fragments: dict[str, SafeString]
    # It shows something that changes without an event.
    ticks: bool = False


class Screen(Hashable, Protocol):
    @property
    def address(self) -> str:
        """The path of its socket."""

    def shows_any(self, jobs: Set[int]) -> bool: ...

    def draw(self, actor: User) -> Drawing:
        """Raises Http404 if the actor may not see it."""


def fragments_of(folder: str, names: list[str], context: Mapping[str, Any]) -> dict[str, SafeString]:
    return {name: _wrapped(name, render_to_string(f"{folder}/live/{name}.html", context)) for name in names}


@lru_cache(maxsize=2048)
def fragment(folder: str, name: str, **facts: Hashable) -> SafeString:
    """A fragment that depends on nothing but these values, so that it is drawn only once."""
    return fragments_of(folder, [name], facts)[name]


def _wrapped(name: str, html: SafeString) -> SafeString:
    """By its digest the browser knows a fragment that it already shows, and leaves it alone."""
    return format_html('<div id="live-{}" class="fragment" data-digest="{}">{}</div>', name, crc32(html.encode()), html)
