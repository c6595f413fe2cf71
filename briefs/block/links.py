"""Gives items their ids, and links each fix and deferral to its gaps."""

import re
from dataclasses import dataclass, field
from itertools import count

from briefs.block import references
from briefs.block.items import Entry
from briefs.block.references import ALL, References, Span
from briefs.block.report import Findings, Part

_BARE_NUMBER = re.compile(r" \(#?([0-9]{1,3})\)\.?$")


@dataclass
class Numbered:
    part: Part
    id: str
    text: str
    line: int
    references: References = field(default_factory=References)
    stated: bool = False  # it lists its gaps, if only as "no gap"
    gaps: tuple[str, ...] = ()


def numbered(entries: list[Entry], part: Part, findings: Findings) -> list[Numbered]:
    """An id that the writer gave stays; the other items take the lowest that are free."""
    letter = part.name[0]
    wishes = [entry.own_id for entry in entries]
    counted = [entry.number for entry in entries]
    if part is Part.GAP and counted[:1] == [1] and None not in counted and len(set(counted)) == len(counted):
        wishes = [number if wish is None else wish for wish, number in zip(wishes, counted, strict=True)]
    reserved, taken = set(wishes), set()
    free = (number for number in count(1) if number not in reserved)
    result = []
    for entry, wish in zip(entries, wishes, strict=True):
        number = next(free) if wish is None or wish in taken else wish
        item = Numbered(part, f"{letter}{number}", entry.text, entry.line.number)
        if wish in taken:
            message = f"{letter}{wish} is used twice, so this one is {item.id}."
            findings.warn("duplicate_id", item.line, message, part=part, item=item.id)
        taken.add(number)
        if entry.links:
            item.references.named = [span for span in references.spans(entry.links) if span != ALL]
            item.stated = True
        elif part is not Part.GAP:
            item.text, item.references = references.read(item.text)
            item.stated = bool(item.references.named)
        elif entry.own_id is None:
            item.text = item.text.removesuffix(f" ({item.id})").rstrip()
        result.append(item)
    return result


def highest_named(items: list[Numbered]) -> int:
    return max((last for item in items for _, last in item.references.named), default=0)


def link(gaps: list[Numbered], fixes: list[Numbered], deferrals: list[Numbered], findings: Findings) -> None:
    known = {int(gap.id[1:]) for gap in gaps}
    for item in fixes + deferrals:
        item.gaps = _ids(item.references.named, known)
    # A passing mention links only a gap that exists and that the other side has not claimed.
    for side, other in ((fixes, deferrals), (deferrals, fixes)):
        open_gaps = {gap.id for gap in gaps} - {gap for item in other for gap in item.gaps}
        for item in side:
            mentioned = _ids(item.references.mentioned, known)
            item.gaps += tuple(gap for gap in mentioned if gap in open_gaps and gap not in item.gaps)
    if not fixes or any(fix.stated or fix.gaps for fix in fixes):
        _link_by_number(gaps, fixes + deferrals)
        return
    deferred = {gap for item in deferrals for gap in item.gaps}
    rest = tuple(gap.id for gap in gaps if gap.id not in deferred)
    for fix in fixes:
        fix.gaps = rest
    if len(gaps) > 1 and rest:
        which = "every gap that is not deferred" if deferred else "all the gaps"
        message = f'No fix names a gap, so the fixes are taken to close {which}. Add "({rest[0]})" to say which.'
        findings.warn("assumed_links", fixes[0].line, message, part=Part.FIXES)


def _link_by_number(gaps: list[Numbered], items: list[Numbered]) -> None:
    """A closing "(3)" may be any count, so it links only a gap that would otherwise be an error."""
    uncovered = {gap.id for gap in gaps} - {gap for item in items for gap in item.gaps}
    for item in items:
        number = None if item.stated else _BARE_NUMBER.search(item.text)
        if number and (gap := f"G{number[1]}") in uncovered:
            item.gaps += (gap,)
            uncovered.remove(gap)


def _ids(spans: list[Span], known: set[int]) -> tuple[str, ...]:
    numbers: dict[int, None] = {}
    for first, last in dict.fromkeys(spans):
        if (first, last) == ALL:
            numbers |= dict.fromkeys(sorted(known))
        else:
            between = sorted(number for number in known if first < number < last) if last > first else []
            numbers |= dict.fromkeys([first, *between, last])
    return tuple(f"G{number}" for number in numbers)
