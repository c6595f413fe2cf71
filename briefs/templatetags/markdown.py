"""Text from people and agents as sanitised Markdown. HTML in it stays visible text, and it loads nothing."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import nh3
from django import template
from django.template.defaultfilters import linebreaksbr, stringfilter
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from briefs.block.lines import with_plain_line_ends

register = template.Library()

MAX_DEPTH = 12
# The parser's time goes on marks, not on words. A text with more than this is shown as it was typed.
MAX_MARKS = 4000

_MARK = re.compile(r"[\n!#$%&*+\-:<=>@\[\\\]^_`{|}~]")
_TABLE_RULE = re.compile(r"^[-:|> \t]++$", re.MULTILINE)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Any other link stays as it was typed. A relative one would lead into Trident, not into the repository."""
        return bool(_SAFE_LINK.match(url))


# Without their rules an image is a link, and an entity or a link's definition stays visible.
_PARSER = (
    _Parser("commonmark", {"html": False, "breaks": True, "maxNesting": MAX_DEPTH})
    .enable(["table", "strikethrough"])
    .disable(["image", "entity", "reference"])
)
_CLEANER = nh3.Cleaner(
    tags={"p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"}
    | {"h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"},
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer",
)


@register.filter
@stringfilter
def markdown(text: str) -> SafeString:
    """A `<div class="markdown">` of paragraphs, lists, quotes, tables and code."""
    if (html := _html(text, inline=False)) is None:
        return format_html('<div class="markdown words">{}</div>', text)
    return format_html('<div class="markdown">{}</div>', html)


@register.filter
@stringfilter
def inline_markdown(text: str) -> SafeString:
    """A `<span class="markdown">` with only code, emphasis, links and line breaks."""
    return format_html('<span class="markdown">{}</span>', _html(text, inline=True) or linebreaksbr(text))


@lru_cache(maxsize=256)  # A live page draws the same texts again and again.
def _html(text: str, inline: bool) -> SafeString | None:
    text = with_plain_line_ends(text)
    if _work(text) > MAX_MARKS:
        return None
    tokens = _PARSER.parseInline(text) if inline else _PARSER.parse(text)
    if _lost_words(text, tokens):
        return None
    for token in _all(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # Beneath the page's own headings.
        elif token.tag == "strong" and token.markup == "__":
            token.type, token.content = "text", "__"  # Far more often __init__ than bold.
    return mark_safe(_CLEANER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {})))


def _work(text: str) -> int:
    """The parser looks ahead from each bracket, and pads each row of a table to the width of its head."""
    lookahead = text.count("[") * (MAX_DEPTH + len(text) // 1000)
    columns = max((rule.count("|") for rule in _TABLE_RULE.findall(text)), default=0)
    return len(_MARK.findall(text)) + lookahead + columns * text.count("\n")


def _lost_words(text: str, tokens: Sequence[Token]) -> bool:
    """The parser drops what is nested too deep, and the cells by which a row is longer than its table's head."""
    lines = text.split("\n")
    rows = [token.map[0] for token in tokens if token.type == "tr_open" and token.map]
    written = sum(len(_CELL_EDGE.findall(lines[row].strip("> \t")[1:-1])) + 1 for row in rows)
    kept = sum(token.type in ("th_open", "td_open") for token in tokens)
    return written > kept or any(token.level >= MAX_DEPTH - 1 for token in tokens)


def _all(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from token.children or ()
