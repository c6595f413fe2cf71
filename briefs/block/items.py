"""Splits a section into its items, in any list style or none."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from briefs.block import references
from briefs.block.lines import BULLET, GLYPH, LETTER, NUMBER, RULE, Line, joined
from briefs.block.report import Part
from briefs.block.sections import Section
from briefs.block.wrappers import cells, is_divider

_MARKER = re.compile(
    rf"\s*+(?:#{{1,6}}\s+)?"
    rf"(?P<marker>(?:{BULLET}|-(?=[^\W\d]{{2}})|o(?=\t|  )|[①-⑳]|{NUMBER}|\*\*\d{{1,3}}\.\*\*|{LETTER})\s*+)?"
    r"(?P<box>\[[ xX]\]\s++)?"
)
_IDS = {
    part: re.compile(
        rf"(?P<mark>[*_`]{{0,2}})(?P<open>[(\[])?(?:{name})(?P<id>\d{{1,4}})(?!\w|\.\d)(?(open)[)\]])(?P=mark)?"
        r"(?: \((?:closes|defers) (?P<links>no gap|G\d{1,4}(?>, G\d{1,4})*+)\)(?=:))?"
        r"(?P<stop>\s?[:：]|[.)](?=\s|$)|\s*+[-–—](?=\s)|\t|(?=\s|$))(?P=mark)?",
        re.IGNORECASE,
    )
    for part, name in [(Part.GAP, "G-?|gap #?"), (Part.FIXES, "F-?|fix #?"), (Part.OUT_OF_SCOPE, "O-?")]
}
_IN_A_ROW = re.compile(rf"(?<!\S)(?:\(?(?P<kind>[GFO]?)(?P<count>\d{{1,3}}|[a-z])[.):](?=\s)|{GLYPH}|[-*](?= ))")
_UNFINISHED = re.compile(r"(?:[,:(]|\b(?:a|an|the|and|or|of|to|in|by|for|with|is|are|that))$", re.IGNORECASE)


@dataclass
class Entry:
    """An item as it was written."""

    line: Line
    head: str
    body: list[Line] = field(default_factory=list)
    listed: bool = False
    number: int | None = None  # of a numbered list
    own_id: int | None = None
    links: str | None = None  # from "F1 (closes G1):", which is the whole truth about its gaps
    bare_id_head: str | None = None  # the head with its unpunctuated id, which may be a word: "G7 summit"

    @property
    def text(self) -> str:
        return joined(self.body, self.head)


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    asides: list[list[Line]] = field(default_factory=list)
    strays: list[Line] = field(default_factory=list)  # where an aside starts that may have been meant as an item


def read(section: Section, expected: int = 0) -> Listing:
    """`expected` is the highest gap that other items name. It settles a list that can be read in two ways."""
    part = section.label.part
    lines = [*_in_a_row(section.head), *section.body] if section.head.text else section.body
    listing = Listing()
    lines = _without_hints(lines, listing)
    filled = [line for line in lines if line.text]
    if len(filled) == 1 and not section.head.text and not _IDS[part].match(filled[0].text.removeprefix("- ")):
        lines = _in_a_row(filled[0])
    entries = [_entry(line, part) for line in _rows(lines, listing)]
    listed = [entry for entry in entries if entry.listed]
    if listed:
        _read_list(entries, listing, section, intro_is_item=part is not Part.GAP or expected == len(listed) + 1)
    else:
        _read_prose(entries, listing, section, expected)
    _settle_bare_ids(listing.entries)
    listing.entries = [entry for entry in listing.entries if entry.own_id is not None or entry.text]
    return listing


def _without_hints(lines: list[Line], listing: Listing) -> list[Line]:
    """An issue template's comments are no items. One that got no answer stays, to be found as a placeholder."""
    rest = [line for line in lines if not _is_hint(line)]
    if not any(line.text for line in rest):
        return lines
    listing.asides += [[line] for line in lines if _is_hint(line)]
    return rest


def _is_hint(line: Line) -> bool:
    return not line.code and line.text.startswith("<!--") and line.text.partition("-->")[1:] == ("-->", "")


def _entry(line: Line, part: Part) -> Entry:
    if line.code or not line.text or RULE.match(line.text.lstrip()):
        return Entry(line, line.text)
    marker = _MARKER.match(line.text)
    assert marker
    entry = Entry(line, line.text[marker.end() :], listed=bool(marker["marker"] or marker["box"]))
    entry.number = int(marker["number"]) if marker["number"] else None
    if own := _IDS[part].match(entry.head):
        bare = not (own["stop"] or own["mark"] or own["open"])
        entry.bare_id_head = entry.head if bare else None
        entry.own_id, entry.links, entry.head = int(own["id"]), own["links"], entry.head[own.end() :]
        if own["mark"] and own[0].count(own["mark"]) == 1:
            entry.head = entry.head.replace(own["mark"], "", 1)
        entry.listed = (
            entry.listed or not bare or entry.head.lstrip()[:1] == "(" or not entry.head.lstrip()[:1].islower()
        )
    return entry


def _settle_bare_ids(entries: list[Entry]) -> None:
    if not all(entry.own_id is not None for entry in entries) or (len(entries) == 1 and entries[0].own_id != 1):
        for entry in entries:
            if entry.bare_id_head is not None:
                entry.own_id, entry.head = None, entry.bare_id_head


def _in_a_row(line: Line) -> list[Line]:
    """A list on one line, "1. this 2. that", as one line for each item."""
    found = _IN_A_ROW.finditer(line.text)
    first = next(found, None)
    if not first or line.text[: first.start()].strip():
        return [line]
    starts, previous = [first.start()], first
    for marker in found:
        # Between words, a dash is punctuation.
        dash = marker[0] in "-*" and line.text[marker.start() - 2] not in ".;)"
        if not dash and marker[0] == _next_marker(previous):
            starts.append(marker.start())
            previous = marker
    margin = " " * min(line.indent, 120)
    pieces = [line.text[start:end] for start, end in pairwise([*starts, len(line.text)])]
    return [line.saying(margin + piece.rstrip(" ;,")) for piece in pieces] if len(pieces) > 1 else [line]


def _next_marker(marker: re.Match[str]) -> str:
    if not (count := marker["count"]):
        return marker[0]
    return marker[0].replace(count, str(int(count) + 1) if count.isdigit() else chr(ord(count) + 1))


def _rows(lines: list[Line], listing: Listing) -> list[Line]:
    """A section that is a table, as a list."""
    filled = [line for line in lines if line.text]
    if len(filled) < 3 or not cells(filled[0]) or not is_divider(filled[1]):
        return lines
    listing.asides.append(filled[:1])
    result = []
    for line in lines[lines.index(filled[1]) + 1 :]:
        row = list(filter(None, cells(line)))
        if len(row) > 1 and re.fullmatch(r"[A-Z]?\d{1,4}", row[0], re.IGNORECASE):
            row[:2] = [f"{row[0]}. {row[1]}"]
        text = " — ".join(row)
        result.append(line.saying(text if text[:1].isdigit() and ". " in text[:6] else f"- {text}") if row else line)
    return result


def _read_list(entries: list[Entry], listing: Listing, section: Section, *, intro_is_item: bool) -> None:
    current: Entry | None = None
    aside: list[Line] = []
    after_blank = False
    for position, entry in enumerate(entries):
        line = entry.line
        depth = line.indent - current.line.indent if current and current.listed else 0
        if entry.listed and depth < 2:
            current, aside = entry, []
            listing.entries.append(entry)
        elif current and (not line.text or line.code or depth >= 2 or (not after_blank and _continues(current, line))):
            current.body.append(line)
        elif aside or not line.text:
            aside += [line] if aside else []
        elif RULE.match(line.text.lstrip()):
            current = None
        elif references.is_named_in(line.text) or (intro_is_item and not listing.entries and not _announces(line)):
            current = entry
            listing.entries.append(entry)
        elif section.last and listing.entries and not line.heading:
            listing.asides.append([later.line for later in entries[position:]])
            return
        else:
            current, aside = None, [line]
            listing.asides.append(aside)
            listing.strays += [] if _announces(line) else [line]
        after_blank = not line.text


def _announces(line: Line) -> bool:
    return bool(line.heading) or line.text.rstrip("*_").endswith((":", "："))


def _continues(entry: Entry, line: Line) -> bool:
    """Whether a line with no marker, right below an item, is more of it."""
    if RULE.match(line.text.lstrip()) or (_announces(line) and line.indent <= entry.line.indent):
        return line.text.lstrip()[:1].islower()
    return entry.listed or _is_wrapped(entry, line)


def _is_wrapped(entry: Entry, line: Line) -> bool:
    above = (entry.body[-1] if entry.body else entry.line).text
    start = line.text.lstrip()
    if _UNFINISHED.search(above[-8:]) or (start[0] in "([" and start.rstrip(".")[-1:] in ")]"):
        return True
    if above.endswith((".", "!", "?", ";", "。")) or references.is_named_in(above[-40:]):
        return False
    return start[0].islower() if entry.head[:1].isupper() and len(above) < 66 else len(above) >= 60


def _read_prose(entries: list[Entry], listing: Listing, section: Section, expected: int) -> None:
    """Without markers, each line is an item unless it goes on from the one above."""
    by_line = expected > 1 and expected == sum(bool(entry.line.text) for entry in entries)
    one_paragraph = expected == 1 and bool(section.head.text)
    after_blank = False
    for position, entry in enumerate(entries):
        line = entry.line
        current = listing.entries[-1] if listing.entries else None
        if not line.text or (not line.code and RULE.match(line.text.lstrip())):
            after_blank = True
            if current:
                current.body.append(line.saying(""))
            continue
        if current and section.last and after_blank and not line.code and not references.is_named_in(line.text):
            listing.asides.append([later.line for later in entries[position:]])
            listing.strays += [] if section.head.text or _announces(line) else [line]
            break
        nested = current and line.indent >= current.line.indent + 4
        wrapped = current and not by_line and ((one_paragraph and not line.indent) or _is_wrapped(current, line))
        if current and (line.code or nested or (wrapped and not after_blank)):
            current.body.append(line)
        else:
            listing.entries.append(entry)
        after_blank = False
    if len(listing.entries) == 1:
        listing.entries = _clauses(listing.entries[0], section.label.part, expected)


def _clauses(entry: Entry, part: Part, expected: int) -> list[Entry]:
    """Several items in one paragraph: "this (G1); that (G2)", or as many clauses as there are gaps named."""
    for boundary in (r";\s+", r"(?<=[.!?])\s+|(?<=。)(?=.)", r"(?<=\)),\s+"):
        clauses = re.split(boundary, entry.text, maxsplit=200)
        fits = len(clauses) == expected if part is Part.GAP else all(map(references.is_named_in, clauses))
        if fits and len(clauses) > 1:
            return [Entry(entry.line, clause) for clause in clauses]
    return [entry]
