"""The README and the pages under docs/, as a Markdown parser reads them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Block:
    # Its page and heading, as in a link. A second block under one heading adds "/2".
    name: str
    language: str
    text: str


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text()
        self.anchors, self.blocks, self.links, self.code, self.rows = [], [], [], [], []
        tokens, places = MarkdownIt().enable("table").parse(self.text), Counter()
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.type in ("fence", "code_block"):
                places[place := f"{path.name}#{self.anchors[-1]}"] += 1
                name = place if places[place] == 1 else f"{place}/{places[place]}"
                self.blocks.append(Block(name, token.info, token.content))
            elif token.type == "html_block":
                self.links += re.findall(r'(?:src|href)="([^"]+)"', token.content)
            elif token.type == "tr_open":
                self.rows.append((self.anchors[-1], []))
            elif token.type == "inline":
                self._read(token, within=before.type)

    def _read(self, inline, within):
        if within == "heading_open":
            self.anchors.append(re.sub(r"[^\w -]", "", inline.content.lower()).replace(" ", "-"))
        elif within == "td_open":
            self.rows[-1][1].append(inline.content)
        self.code += [each.content for each in inline.children if each.type == "code_inline"]
        self.links += [each.attrs[key] for each in inline.children for key in ("href", "src") if key in each.attrs]


PAGES = {path.name: Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCKS = {block.name: block for page in PAGES.values() for block in page.blocks}
INLINE_CODE = {code for page in PAGES.values() for code in page.code}
TEXT = "\n".join(page.text for page in PAGES.values())


def table(place):
    """Under a heading, each name in code in the first column, with the other cells of its row."""
    page, anchor = place.split("#")
    rows = [cells for heading, cells in PAGES[page].rows if heading == anchor and cells]
    assert rows, f"There is no table under {place}"
    return {name: rest for first, *rest in rows for name in re.findall(r"`([^`]+)`", first)}


def shows(*names, argument="example"):
    """Gives a test each of these blocks, in turn. That is what counts a block as run."""
    return pytest.mark.parametrize(argument, [BLOCKS[name] for name in names], ids=names)
