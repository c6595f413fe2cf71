"""Cuts the text into briefs, and each brief into its title, its labelled sections and its background."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from briefs.block import titles
from briefs.block.labels import Label
from briefs.block.lines import RULE, Line, joined, trimmed
from briefs.block.report import Part

PROSE = (Part.SPEC, Part.CURRENT)
_BACKGROUND = re.compile(r"(?:#+ )?[*_]{0,2}background[*_]{0,2}(?:[:：][*_]{0,2}|$)", re.IGNORECASE)
_ASIDE = re.compile(rf"[*_]{{0,2}}(?:{titles.SECTION})[*_]{{0,2}}[:：]", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(?:[\w-]{1,30}-by|change-id|refs?):\s|(?:fixes|closes|resolves):? \S*#\d+\S*$|sent from my "
    r"|(?:thanks|thank you|many thanks|cheers|best|(?:best |kind )?regards)(?:[,!.](?: \w+)?)?$",
    re.IGNORECASE,
)


@dataclass
class Section:
    label: Label
    head: Line  # what follows the label on its line, in the column where it stood
    body: list[Line]
    last: bool


@dataclass
class Outline:
    lines: list[Line]
    title: Line | None = None
    sections: list[Section] = field(default_factory=list)
    asides: list[tuple[int, str]] = field(default_factory=list)

    def keep(self, lines: list[Line]) -> None:
        """Keeps text that is outside the block as background."""
        if lines := trimmed(lines):
            label = None if lines[0].code else _BACKGROUND.match(lines[0].text)
            text = joined(lines[1:], lines[0].text[label.end() :]) if label else joined(lines)
            self.asides.append((lines[0].number, text))

    @property
    def background(self) -> str:
        return "\n\n".join(text for _, text in sorted(self.asides, key=lambda aside: aside[0]) if text)


def outlines(lines: list[Line], blocks: list[list[Label]]) -> list[Outline]:
    starts: list[int] = []
    heads: list[tuple[list[Line], int | None]] = []
    for previous, block in pairwise([[], *blocks]):
        opener = block[0]
        top = previous[-1].index + 1 if previous else 0
        above = lines[top : opener.index]
        if lead := lines[opener.index].text[: opener.start].rstrip(" -–—|"):
            above.append(lines[opener.index].saying(lead))
        title = titles.locate(above, opener.style[0], first=not previous)
        if title is None and previous and heads[-1][1] is not None:
            # The line right below a bare label is that part's text.
            answered = lines[top - 1].text[previous[-1].end :] or len(trimmed(above)) > 1
            title = titles.squeezed(above) if answered else None
        start = 0 if not previous else min(opener.index - top, len(above) if title is None else title)
        starts.append(top + start)
        heads.append((above[start:], None if title is None else title - start))
    result = []
    for block, (above, title), (start, end) in zip(blocks, heads, pairwise([*starts, len(lines)]), strict=True):
        outline = Outline(lines[start:end])
        if title is not None:
            outline.title = above[title]
            outline.keep(above[:title])
            above = above[title + 1 :]
        outline.keep(above)
        for label, following in zip(block, [*block[1:], None], strict=True):
            section = _section(lines, label, following, end)
            cut = _end_of(section)
            outline.keep(section.body[cut:])
            section.body = section.body[:cut]
            outline.sections.append(section)
        result.append(outline)
    return result


def _section(lines: list[Line], label: Label, following: Label | None, end: int) -> Section:
    line = lines[label.index]
    body = lines[label.index + 1 : following.index if following else end]
    if following and following.index == label.index:
        head = line.text[label.end : following.start].rstrip(" |;,").removesuffix(" /")
    else:
        head = line.text[label.end :]
        if following and following.start:
            body.append(lines[following.index].saying(lines[following.index].text[: following.start]))
    if label.unclosed:
        head = head.removesuffix(label.unclosed)
    return Section(label, line.saying(" " * min(label.end, 120) + head), body, last=following is None)


def _end_of(section: Section) -> int:
    """Where the document goes on to something else."""
    level = section.label.style[0]
    is_list = section.label.part not in PROSE
    begun = bool(section.head.text)
    for index, line in enumerate(section.body):
        if not line.text:
            continue
        if not line.code and line.indent < 2:
            text = line.text.lstrip()
            if _BACKGROUND.match(text) and begun:
                return index
            if line.heading and (line.heading <= level or (section.last and begun and not level)):
                return index
            if section.last and (_SIGN_OFF.match(text) or (begun and RULE.match(text))):
                return index
            if is_list and begun and _ASIDE.match(text):
                return index
        begun = True
    return len(section.body)
