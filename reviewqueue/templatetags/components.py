"""Components and formats that every template has. Their markup is in templates/components/."""

import json
from datetime import datetime, timedelta

from django import template
from django.forms import BoundField
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

UNITS = [("d", 86_400), ("h", 3600), ("m", 60)]
TONES = {"question": "blue", "plan": "violet", "merge": "green", "stuck": "red"}


@register.simple_tag
def icon(name: str, tone: str = "") -> SafeString:
    markup = '<svg class="icon {}" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, tone, static("icons.svg"), name)


@register.simple_block_tag
def field(content: SafeString, bound: BoundField, label: str) -> SafeString:
    """A form's field. The block is its help."""
    bound.label, bound.help_text = label, content
    return render_to_string("components/field.html", {"field": bound})


@register.simple_block_tag
def notice(content: SafeString, tone: str, symbol: str, role: str = "") -> SafeString:
    return render_to_string(
        "components/notice.html", {"content": content, "tone": tone, "symbol": symbol, "role": role}
    )


@register.simple_block_tag
def section(content: SafeString, title: str, aside: str = "", anchor: str = "") -> SafeString:
    context = {"content": content, "title": title, "aside": aside, "anchor": anchor}
    return render_to_string("components/section.html", context)


@register.simple_tag
def age(moment: datetime) -> SafeString:
    """To the minute, so that a live page is not redrawn each second."""
    seconds = (timezone.now() - moment).total_seconds()
    text = next((f"{seconds // size:.0f}{unit}" for unit, size in UNITS if seconds >= size), "now")
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', moment.isoformat(timespec="seconds"), text)


@register.filter
def duration(length: timedelta) -> str:
    seconds = length.total_seconds()
    return f"{seconds // 60:.0f}m {int(seconds % 60)}s" if seconds >= 60 else f"{seconds:.1f}s"


@register.filter
def tone(kind: str) -> str:
    """The colour of a kind of decision."""
    return TONES[kind]


@register.filter
def short(commit: str | None) -> str:
    return (commit or "")[:7]


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
