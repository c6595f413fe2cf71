"""Decides which labels count, and where one brief ends and the next begins."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from briefs.block.labels import Label
from briefs.block.lines import RULE, Line
from briefs.block.report import Part
from briefs.block.titles import is_marked_title
from briefs.block.wording import Fit


def blocks(lines: list[Line], labels: list[Label]) -> list[list[Label]]:
    """The labels of each brief, in the order of the text."""
    groups = list(_groups(lines, _without_subject(lines, labels)))
    for group, following in pairwise(groups):
        *others, last = group
        repeats = any(other.part is last.part for other in others)
        if repeats and not last.style[1] and _stands_above(lines, last, following[0]):
            group.pop()
    chosen = [_chosen(group) for group in groups]
    briefs = [block for block in chosen if _is_brief(lines, block)]
    # Where nothing better is there, a fragment is a brief with parts missing, which tells its writer more.
    return briefs or [block for block in chosen if len(block) > 2 or any(x.fit is Fit.NAME for x in block)][:1]


def _without_subject(lines: list[Line], labels: list[Label]) -> list[Label]:
    """A first line such as "fix: round totals once" is a title."""
    top = next((index for index, line in enumerate(lines) if line.text), 0)
    on_top = [label for label in labels if label.index == top]
    rest = labels[len(on_top) :]
    if not on_top or not rest or rest[0].weak or rest[0].part is not Part.SPEC or len(on_top) >= 5:
        return labels
    printed = lines[rest[0].index].text.startswith("SPEC:") and _stands_above(lines, on_top[0], rest[0])
    repeated = {label.part for label in on_top} <= {label.part for label in rest[:50] if not label.weak}
    second_spec = on_top[0].part is Part.SPEC and _stands_above(lines, on_top[0], rest[0]) and not on_top[0].detail
    return rest if (printed and repeated) or second_spec or on_top[0].phrase.casefold() == "fix" else labels


def _stands_above(lines: list[Line], label: Label, opener: Label) -> bool:
    alone = label.index == 0 or not lines[label.index - 1].text
    return alone and opener.index == label.index + 2 and not lines[label.index + 1].text


def _titled(lines: list[Line], label: Label) -> bool:
    """Whether a heading, a rule or a "Title:" line comes shortly before the label."""
    above = lines[max(label.index - 6, 0) : label.index]
    level = label.style[0] or 7
    return any(
        0 < line.heading < level or (not line.heading and (is_marked_title(line) or RULE.match(line.text)))
        for line in above
        if not line.code
    )


def _groups(lines: list[Line], labels: list[Label]) -> Iterator[list[Label]]:
    group: list[Label] = []
    seen: dict[Part, Label] = {}
    for label, upcoming in zip(labels, _upcoming(labels), strict=True):
        if seen and not label.weak and _opens_a_brief(label, seen, upcoming, lines):
            yield group
            group, seen = [], {}
        if not label.weak or (seen and group[-1].index == label.index):
            known = seen.get(label.part)
            seen[label.part] = max(known or label, label, key=lambda either: (not either.weak, either.fit))
        group.append(label)
    if group:
        yield group


def _upcoming(labels: list[Label]) -> list[tuple[Part, ...]]:
    """For each label, the parts of those after it, in order of first appearance."""
    led = {label.index for label in labels if not label.weak}
    result: list[tuple[Part, ...]] = []
    parts: tuple[Part, ...] = ()
    after = None
    for label in reversed(labels):
        # "SPEC § 1" and "SPEC § 2" in a row look ahead as one label.
        twin = after and (after.part, after.style, after.fit) == (label.part, label.style, label.fit)
        result.append(result[-1] if twin and after and not after.weak else parts)
        if label.index in led:
            parts = (label.part, *(part for part in parts if part is not label.part))
        after = label
    return result[::-1]


def _opens_a_brief(label: Label, seen: dict[Part, Label], upcoming: tuple[Part, ...], lines: list[Line]) -> bool:
    if label.part not in seen:
        return label.part is Part.SPEC and len(seen) > 1 and upcoming[:4] == tuple(Part)[1:]
    if seen[label.part].weak:
        return False
    opener = next(iter(seen))
    ends = (label.part,) if label.part in (opener, Part.SPEC) else (label.part, opener, Part.SPEC)
    ahead = 1 + next((count for count, part in enumerate(upcoming) if part in ends), len(upcoming))
    if len(seen) >= 3 and ahead >= 4:
        return True
    alike = len(ends) == 1 and label.fit is Fit.NAME and label.style == seen[label.part].style
    if alike and len(seen) >= 3 and ahead >= 2:
        return True
    return (alike or ahead >= 3) and label.fit > Fit.LOOSE and (len(seen) > 1 or ahead > 3) and _titled(lines, label)


def _chosen(group: list[Label]) -> list[Label]:
    """For each part its most convincing label, and any others that are just like it."""
    styles = Counter(style for style, _ in dict.fromkeys((x.style, x.part) for x in group if not x.weak))
    spec = next((x for x in group if x.part is Part.SPEC and x.fit is Fit.NAME and not x.weak), group[0])

    def rank(label: Label) -> tuple[bool | int, ...]:
        usual = styles[label.style] >= 3 and label.fit > Fit.LOOSE
        plain = label.part in (Part.SPEC, Part.CURRENT) or not label.detail
        return (
            not label.weak,
            label.index >= spec.index,
            usual,
            label.fit,
            plain,
            label.phrase.strip("*_")[:3].isupper(),
        )

    def is_item(label: Label) -> bool:
        return label.style[1] and label.fit < Fit.NAME and styles[label.style] < 3

    chosen: list[Label] = []
    for part in Part:
        candidates = [label for label in group if label.part is part and not is_item(label)]
        best = max(map(rank, candidates), default=None)
        equals = [label for label in candidates if rank(label) == best]
        if equals and (equals[0].weak or equals[0].fit is Fit.LOOSE):
            previous = _place(chosen[-1]) if chosen else (-1, 0)
            equals = [next((label for label in equals if _place(label) > previous), equals[0])]
        elif equals and chosen and part is Part.OUT_OF_SCOPE:
            # What stands under "Not fixing:" between FIXES and OUT OF SCOPE must not be read as more fixes.
            between = [x for x in candidates if chosen[-1].index < x.index < equals[0].index]
            equals += [x for x in between if x.style == equals[0].style and x.fit > Fit.LOOSE and not x.weak]
        chosen += equals
    return sorted(chosen, key=_place)


def _place(label: Label) -> tuple[int, int]:
    return label.index, label.start


def _is_brief(lines: list[Line], block: list[Label]) -> bool:
    named = {label.part for label in block if label.fit is Fit.NAME}
    if len(named) >= 3 or len({label.part for label in block}) >= 4:
        return True
    return Part.SPEC in named and (len(named) > 1 or (block[0].phrase[:4].isupper() and _titled(lines, block[0])))
