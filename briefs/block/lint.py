"""The rules of a good brief. Errors block a run; warnings advise."""

import re

from briefs.block.links import Numbered
from briefs.block.placeholders import left_in
from briefs.block.report import Findings, Part, quoted

FIXES_PER_RUN = 10

_ADVICE = {
    Part.SPEC: "Say what should happen.",
    Part.CURRENT: "Say what happens now.",
    Part.GAP: "List what is missing or wrong.",
    Part.FIXES: "List what this change does.",
    Part.OUT_OF_SCOPE: 'List what can wait; "none" is an accepted answer.',
}
_VAGUE = re.compile(
    r"(?:improve|enhance|optimi[sz]e|polish|tidy(?: up)?|clean ?up|refactor|rework|revisit|look into|investigate"
    r"|deal with|sort out)(?: \w+){0,3}"
    r"|(?:fix|handle|address|resolve|update|do|change)(?: (?:it|this|that|them|all|the|these|some|any|everything|things"
    r"|stuff|bugs?|issues?|problems?|errors?|code|gaps?|edge cases))*"
    r"|make (?:\w+ ){1,3}(?:better|faster|nicer|cleaner|work|right|good|(?:more )?(?:robust|reliable|intuitive))"
    r"|(?:\w+ ){1,4}(?:properly|correctly|appropriately|better|somehow|as needed|as appropriate)"
    r"|(?:various|misc|miscellaneous|general|minor) \w+|(?:g\d+\W*)+",
    re.IGNORECASE,
)


def missing(part: Part, line: int, findings: Findings) -> None:
    findings.error("missing_part", line, f"{part.label} is missing. {_ADVICE[part]}", part=part)


def empty(part: Part, line: int, findings: Findings) -> None:
    findings.error("empty_part", line, f"{part.label} is empty. {_ADVICE[part]}", part=part)


def placeholder(text: str, line: int, name: str, findings: Findings, **where: str | None) -> bool:
    if found := left_in(text):
        offset, words = found
        message = (
            f"{name} still holds the placeholder {quoted(words)}. Replace it, or put it in backticks if it is meant."
        )
        findings.error("placeholder", line + offset, message, **where)
    return bool(found)


def items(gaps: list[Numbered], fixes: list[Numbered], deferrals: list[Numbered], findings: Findings) -> None:
    for item in gaps + fixes + deferrals:
        where = {"part": item.part, "item": item.id}
        if not item.text:
            findings.error("empty_item", item.line, f"{item.id} is empty. Fill it in or remove it.", **where)
        elif placeholder(item.text, item.line, item.id, findings, **where) or item.part is not Part.FIXES:
            continue
        elif len(item.text) < 80 and _VAGUE.fullmatch(item.text.rstrip(".!")):
            message = f"{item.id} is too vague to test: {quoted(item.text)}. Say what will be true afterwards."
            findings.warn("vague_fix", item.line, message, **where)
    if len(fixes) > FIXES_PER_RUN:
        message = f"{len(fixes)} fixes are a lot for one run. Split the brief, or defer all but {FIXES_PER_RUN}."
        findings.warn("large_brief", fixes[FIXES_PER_RUN].line, message, part=Part.FIXES)
    # With a whole part absent, every link would only repeat that error.
    if gaps:
        _links(gaps, fixes, deferrals, findings)
    if fixes:
        _coverage(gaps, fixes, deferrals, findings)


def _links(gaps: list[Numbered], fixes: list[Numbered], deferrals: list[Numbered], findings: Findings) -> None:
    known = {gap.id for gap in gaps}
    listed = ", ".join(gap.id for gap in gaps[:10]) + (", …" if len(gaps) > 10 else "")
    for item in fixes + deferrals:
        for gap in [gap for gap in item.gaps if gap not in known][:10]:
            message = f"{item.id} names {gap}, but there is no {gap}. GAP lists {listed}."
            findings.error("unknown_gap", item.line, message, part=item.part, item=item.id, gap=gap)
        if item.part is Part.FIXES and not item.gaps:
            message = f"{item.id} closes no gap. Name its gap, or add the gap that calls for it."
            findings.warn("unlinked_fix", item.line, message, part=item.part, item=item.id)


def _coverage(gaps: list[Numbered], fixes: list[Numbered], deferrals: list[Numbered], findings: Findings) -> None:
    fixed = {gap: fix for fix in reversed(fixes) for gap in fix.gaps}
    deferred = {gap: item for item in reversed(deferrals) for gap in item.gaps}
    for gap in gaps:
        fix, deferral = fixed.get(gap.id), deferred.get(gap.id)
        if fix and deferral:
            message = f"{gap.id} is both fixed (by {fix.id}) and deferred (by {deferral.id}). Choose one, or split it."
            findings.error(
                "fixed_and_deferred", deferral.line, message, part=deferral.part, item=deferral.id, gap=gap.id
            )
        elif not fix and not deferral:
            message = (
                f"{gap.id} is neither fixed nor deferred ({quoted(gap.text)}). Name it in FIXES or in OUT OF SCOPE."
            )
            findings.error("uncovered_gap", gap.line, message, part=gap.part, item=gap.id, gap=gap.id)
