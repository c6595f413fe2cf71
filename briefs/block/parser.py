"""From text to a report, or to the one contract that starts a run."""

from bisect import bisect_right

from briefs.block import layout
from briefs.block.bundles import separated
from briefs.block.labels import Label
from briefs.block.limits import BRIEF_TOO_LARGE, FILE_TOO_LARGE, MAX_BYTES, MAX_FILE_BYTES, exceeds
from briefs.block.lines import Line, split
from briefs.block.reader import Reader
from briefs.block.report import BriefTooLarge, Findings, InvalidBrief, Problem, Report, quoted
from briefs.block.sections import Outline, outlines
from briefs.block.wording import Fit
from briefs.block.wrappers import unwrapped
from trident.pipeline.contract import Contract

_NO_BRIEF = "There is no brief here. A brief has five labelled parts: SPEC, CURRENT, GAP, FIXES and OUT OF SCOPE."
_REMARKS = 20


def check(text: str) -> Report:
    """Reads and lints every brief in the text."""
    return check_and_locate(text)[0]


def contract_from(text: str) -> Contract:
    """The contract of a text that holds exactly one valid brief."""
    if exceeds(text, MAX_BYTES):
        raise BriefTooLarge(BRIEF_TOO_LARGE)
    report, starts = check_and_locate(text)
    if len(report.briefs) > 1:
        message = f"A second brief starts here, and a run takes one. Submit the {len(starts)} briefs one by one."
        raise InvalidBrief([Problem("error", starts[1], message, "several_briefs", 1), *report.problems])
    if not report.ok:
        raise InvalidBrief(report.problems)
    return report.briefs[0]


def check_and_locate(text: str) -> tuple[Report, list[int]]:
    """The report, and the line on which each brief starts."""
    if exceeds(text, MAX_FILE_BYTES):
        return Report.refusal("too_large", FILE_TOO_LARGE), []
    raw, damaged = split(text)
    found: list[Outline] = []
    passed_over: list[tuple[Line, Label]] = []
    strays: list[Problem] = []
    for part in separated(raw):
        lines, labels = unwrapped(part)
        if blocks := layout.blocks(lines, labels):
            found += (own := outlines(lines, blocks))
            passed_over += _passed_over(lines, labels, own)
        else:
            strays.append(Problem("error", part[0].number, _NO_BRIEF, "no_brief"))
    if not found:
        return Report.refusal("no_brief", _NO_BRIEF), []
    starts = [outline.lines[0].number for outline in found]
    findings = [Findings(index) for index in range(len(found))]
    briefs = [Reader(outline, notes).contract() for outline, notes in zip(found, findings, strict=True)]
    if exceeds(text, MAX_BYTES):
        written = text.encode(errors="surrogatepass").splitlines(keepends=True)
        for notes, start, end in zip(findings, starts, [*starts[1:], len(written) + 1], strict=True):
            if sum(map(len, written[start - 1 : end - 1])) > MAX_BYTES:
                notes.error("too_large", start, BRIEF_TOO_LARGE)
    remarks = [(number, "control_character", "A control character was removed.") for number in damaged[:_REMARKS]]
    for line, label in passed_over[:_REMARKS]:
        message = f"{quoted(label.phrase)} looks like the label of {label.part.label}, but is read as text."
        remarks.append((line.number, "label_as_text", message))
    for number, code, message in remarks:
        findings[max(bisect_right(starts, number) - 1, 0)].warn(code, number, message)
    problems = [problem for notes in findings for problem in sorted(notes.problems, key=lambda problem: problem.line)]
    return Report(briefs, problems + strays[:_REMARKS]), starts


def _passed_over(lines: list[Line], labels: list[Label], found: list[Outline]) -> list[tuple[Line, Label]]:
    """Labels that did not count, though their writer may well have meant them to."""
    used = {id(section.label) for outline in found for section in outline.sections}
    titles = {outline.title.number for outline in found if outline.title}
    return [
        (lines[label.index], label)
        for label in labels
        if id(label) not in used
        and label.fit is Fit.NAME
        and lines[label.index].number not in titles
        and (label.phrase[:3].isupper() or not (label.weak or label.detail or label.style[1]))
    ]
