import re
from html import unescape

import pytest
from django.template import Context, Template
from hypothesis import given, settings
from hypothesis import strategies as st

from briefs.templatetags.markdown import inline_markdown, markdown


def visible(html):
    return unescape(re.sub("<[^>]*>", "", html))


def test_lists_code_quotes_and_tables_are_drawn_and_single_line_breaks_stay():
    text = "one\ntwo\n\n3. `a`\n4. **b**\n\n> said\n\n| x |\n|---|\n| y |\n\n```\n<z>\n```"
    html = Template("{% load markdown %}{{ text|markdown }}").render(Context({"text": text}))
    for expected in ["one<br>", '<ol start="3">', "<code>a</code>", "<strong>b", "<blockquote>", "<td>y", "&lt;z&gt;"]:
        assert expected in html


@pytest.mark.parametrize("render", [markdown, inline_markdown])
@pytest.mark.parametrize(
    "text",
    [
        "List<int> and <b>bold</b> and <!-- a comment -->",
        "<script>alert(1)</script>",
        "pkg/__init__.py and __str__",
        "&amp; stays",
        "[note]: https://example.com",
        "[a](javascript:alert(1)) [b](data:text/html,x) [c](/logout) [d](//example.com)",
    ],
)
def test_html_dunder_names_and_unsafe_links_stay_as_they_were_typed(render, text):
    html = render(text)
    assert visible(html).strip() == text
    assert set(re.findall(r"<(\w+)", html)) <= {"div", "span", "p"}


def test_an_image_is_only_a_link_and_a_link_tells_nothing_of_the_page():
    html = markdown("![shot](https://example.com/a.png)")
    assert "<img" not in html
    assert '<a href="https://example.com/a.png" rel="nofollow noopener noreferrer">shot</a>' in html


def test_headings_rank_beneath_those_of_the_page():
    assert "<h3>Top</h3>" in markdown("# Top")


def test_inline_markdown_makes_no_blocks():
    assert inline_markdown("1. `a`\n# b") == '<span class="markdown">1. <code>a</code><br>\n# b</span>'


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("> " * 40 + "deep", id="nested too deep"),
        pytest.param("| a |\n|---|\n| b | lost |", id="a row longer than its head"),
        pytest.param("[a](" * 60_000, id="brackets"),
        pytest.param("|a" * 500 + "\n" + "|-" * 500 + "\n" + "<b>\n" * 500, id="a table that would be padded"),
    ],
)
def test_what_the_parser_would_drop_or_labour_over_is_shown_as_typed(text):
    html = markdown(text)
    assert html.startswith('<div class="markdown words">')
    assert visible(html) == text


MARKS = [*"<>[)\"'`*_&a \n", "<img src=x onerror=y>", "](", "![", "https://e.com/", "javascript:", "```", "> ", "- "]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(MARKS) | st.text(max_size=2), max_size=20).map("".join))
def test_no_text_gives_markup_that_runs_or_loads_anything(text):
    html = markdown(text) + inline_markdown(text)
    assert not {"img", "script", "style", "iframe", "form"} & set(re.findall(r"<(\w+)", html))
    assert set(re.findall(r'<\w+ (\w+)="', html)) <= {"class", "href", "start"}
    assert all(re.match("https?://|mailto:", href) for href in re.findall(r'<a href="([^"]*)', html))
