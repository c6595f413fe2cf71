"""Every place in the text that could be a label. Which of them count is for `layout` to decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from briefs.block.lines import BULLET, LETTER, NUMBER, Line
from briefs.block.report import Part
from briefs.block.wording import Fit, Wording, wording

_LEAD = re.compile(
    rf"\s*+(?P<quote>(?>> ?)*+)(?:#{{1,6}}\s*+|h[1-6]\.\s|=+\s)?(?P<bullet>(?:{BULLET}|{NUMBER}|{LETTER})\s*+)?"
    r"(?::\w{1,30}:\s|[\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d]{1,8}\s*+)?"
)
_WRAPPED = re.compile(
    r"(?:(?P<mark>\*{1,3}|_{1,3}|`)|<(?:b|strong|h\d)>|\[|【)(?P<phrase>[^*`\]】:：]{2,120}?)(?P<inner>\s?[:：.])?\s?"
    r"(?(mark)(?P=mark)|(?:</\w+>|\](?!\()|】))(?P<outer>\s*+(?:[:：]|[-–—]+(?=\s)))?"
)
# The colon in "(a: b)", "spec.md:12" or "https://" does not end a label.
_TO_COLON = re.compile(r"((?>\([^()]{0,80}\)|\w\.\w{1,5}:\d|://|[^:：]){2,120}+)[:：]")
_TO_DASH = re.compile(r"([^:：]{2,80}?)(?:\s+(?:[-–—]{1,2}|[-=]>|[=→])(?:\s|$)|\t|—|\?\s|\s{3})")
_NAME = (
    r"(?:SPEC(?:IFICATION)?|CURRENT(?:\s+(?:WIRING|BEHAVIOU?R|STATE))?|GAPS?|(?:THIS\s+\w+\s+)?FIX(?:ES)?"
    r"|(?:EXPLICITLY\s+)?OUT[-\s]+OF[-\s]+SCOPE)(?:\s*§\s*[\w.]+)?(?i:\s+says|\s+does)?"
)
_SHOUTED = re.compile(rf"({_NAME})\.?\s+(?=.*[a-z])")
_SAYS = re.compile(r"((?:the )?(?:spec(?: ?§ ?[\w.]+)? says|current (?:wiring|code) does)),? +", re.IGNORECASE)
_NAME_AT_END = re.compile(rf"(?<!\S)[*_]{{0,2}}{_NAME}[*_]{{0,2}} ?$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.;!?)|/—–]\s+|[。；！？]")
_ITEM_ID = re.compile(r"[GFO]\d+\b")
_COLON = re.compile(r"[:：](?!//)")
_TRAILER = re.compile(r"\s*(?:\S*#\d+|https?://\S+|[0-9a-f]{7,40}(?: \(.*\))?|[A-Z]+-\d+)(?:, *#\d+)*\.?$")


@dataclass(slots=True)
class Label:
    index: int  # of its line
    start: int
    end: int
    phrase: str
    part: Part
    fit: Fit
    detail: str
    weak: bool  # inside a line, indented, or like a commit's trailer: it counts only for want of another
    style: tuple[int, bool, bool] = (0, False, False)  # heading level, in a list, emphasised
    unclosed: str = ""  # emphasis that opens before the label and closes at the end of its line


def find(lines: list[Line]) -> list[Label]:
    labels: list[Label] = []
    for index, line in enumerate(lines):
        if len(line.text) < 3 or line.code or line.text.lstrip().startswith("<!--") or line.text[0] == "\\":
            continue
        first = _leading(index, line)
        inner = list(_inner(index, line.text, first.end if first else 0))
        crowded = len({label.part for label, _ in inner}) >= 3
        if crowded and first and first.fit is Fit.LOOSE and not first.phrase[:4].isupper():
            # The title shares the line: "Round totals once SPEC: …".
            first, inner = None, list(_inner(index, line.text, 0))
        if crowded and inner and not first and line.text[0].isalnum() and inner[0][0].part is Part.SPEC:
            inner[0][0].weak = False
        labels += [first] if first else []
        labels += [label for label, stands_out in inner if stands_out or crowded]
    return labels


def _leading(index: int, line: Line) -> Label | None:
    lead = _LEAD.match(line.text)
    assert lead
    text = line.text[lead.end() :]
    if _ITEM_ID.match(text):
        return None
    for phrase, end, found in _readings(text):
        mark = text[: len(text) - len(text.lstrip("*_"))]
        unclosed = mark if mark and mark not in text[len(mark) : end] else ""
        if unclosed and text.startswith(unclosed, end):
            end, unclosed = end + len(unclosed), ""
        trailer = found.part is Part.FIXES and bool(_TRAILER.match(text, end))
        weak = line.indent >= 2 or bool(lead["quote"]) or trailer
        style = (line.heading, bool(lead["bullet"]), bool(mark))
        return Label(index, 0, lead.end() + end, phrase, *found, weak, style, unclosed)
    return None


def _readings(text: str) -> Iterator[tuple[str, int, Wording]]:
    """The ways in which a line may start with a label, likeliest first, each with where the label ends."""
    wrapped, colon = _WRAPPED.match(text), _TO_COLON.match(text)
    by_colon = wording(colon[1]) if colon else None
    if wrapped and (found := wording(wrapped["phrase"])):
        closed = wrapped["inner"] or wrapped["outer"] or wrapped.end() == len(text)
        if closed and (found.fit or ":" in wrapped[0]):
            yield wrapped["phrase"], wrapped.end(), found
        if found.fit is Fit.NAME and wrapped["mark"] != "`" and not (by_colon and by_colon.fit):
            yield wrapped["phrase"], wrapped.end(), found
    if colon and by_colon and by_colon.fit:
        yield colon[1], colon.end(), by_colon
    if (dash := _TO_DASH.match(text[:100])) and (found := wording(dash[1])) and found.fit:
        yield dash[1], dash.end(), found
    if colon and by_colon:
        yield colon[1], colon.end(), by_colon
    # A short sentence such as "Fix `a.py`." or "It is wrong." is an item, however much it reads like a label.
    sentence = (text.endswith((".", ",", ";")) and not _NAME_AT_END.match(text[:-1])) or ": " in text
    alone = len(text) <= 80 and not sentence and wording(text.rstrip(" #="))
    if alone and alone.fit and (not alone.detail or (alone.part is Part.SPEC and alone.fit is Fit.NAME)):
        yield text, len(text), alone
    if (bare := _SHOUTED.match(text[:200]) or _SAYS.match(text[:200])) and (found := wording(bare[1])):
        yield bare[1], bare.end(), found._replace(fit=Fit.LOOSE)


def _inner(index: int, text: str, position: int) -> Iterator[tuple[Label, bool]]:
    """Labels further along a line, and whether each stands out by its capitals or by starting a sentence."""
    in_code = False
    for colon in _COLON.finditer(text, position):
        in_code ^= text.count("`", position, colon.start()) % 2 == 1
        start = max(position, colon.start() - 80)
        before, position = text[start : colon.start()], colon.end()
        if in_code or len(before) < 3:
            continue
        offset = max((found.end() for found in _SENTENCE_END.finditer(before)), default=0)
        found = wording(before[offset:]) if offset else None
        stands_out = True
        if not found or not found.fit or (found.detail and found.part is not Part.SPEC):
            if not (name := _NAME_AT_END.search(before)):
                continue
            offset, found = name.start(), wording(name[0])
            stands_out = name[0].strip("*_ ")[:3].isupper() or name[0][0] in "*_" or not before[:offset].strip()
        if found:
            phrase = before[offset:]
            mark = phrase[: len(phrase) - len(phrase.lstrip("*_"))]
            end = position + (len(mark) if text.startswith(mark, position) else 0)
            yield Label(index, start + offset, end, phrase, *found, weak=True), stands_out
