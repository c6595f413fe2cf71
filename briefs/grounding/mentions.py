"""The stretches of a text that may name a path or a symbol."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from briefs.block.lines import Line, marked
from briefs.grounding.limits import MAX_MENTION_LENGTH

# Scripts in which a name may touch the words around it.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_APART = (
    r"\s\x00-\x1f\x7f`'\"()\[\]{}<>,;!?*|=&\xa1\xa7\xab\xbb\xbf\u060c\u061b\u061f\u0964\u200b\u200e\u200f\u2014-\u206f"
    r"\u2190-\u2bff\u3000-\u3004\u3008-\u303f\ud800-\udfff\ufe0f\ufeff\uff01-\uff0f\uff1a-\uff20\U0001f000-\U0001faff"
)
_URL = r"(?:(?<![A-Za-z])[A-Za-z]{2,20}+://|www\.)[^\s`]*+"
# Brackets belong to a path in a route's folder, as in app/(shop)/[id]/page.tsx.
_TOKEN = re.compile(
    rf"{_URL}|((?:(?!{_URL})[^{_APART}]|(?<=/)\[{{1,2}}[\w.-]{{1,40}}+\]{{1,2}}|(?<=/)\([\w.-]{{1,40}}+\)(?=/))++)"
)
_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1(?!`)")
_NAME_LIKE = re.compile(r"[./\\:#]|file$")
_ARGUMENTS = re.compile(r"\([^()]{0,120}+\)")
_CALL = re.compile(r"[\w.:#$]++\(.*\);?")
_LINE_IN_WORDS = re.compile(r",? (?:(?:at|on) )?lines? \d{1,9}(?:[-–]\d{1,9})?(?![\w%]|[.,]\d)")
_RUN = re.compile(f"[^{UNSPACED}]+")
_UP_TO_EXTENSION = re.compile(rf".*?\.[A-Za-z0-9]++[^{UNSPACED}]*+")
_OUTPUT = re.compile(
    r"\s*+(?:File \"|at \S++ ?(?:\[as \w++\] )?\(|(?:at|from) \S+:\d++(?::\d++\s*+$|:in )|\$ |>>> |#\d++ +0x"
    r"|diff --git|[-+]{3} [ab]/|[\w.]*(?:Error|Exception|Warning): |\S+:\d++: in \w)"
)
_COMMAND = re.compile(r"(?:^|\s)(?:(?:python3?|node|bash|pip|npm|npx|git|curl|mkdir|cp|mv|rm)|--?[a-z][\w-]*+) $")
_ABSENT_BEFORE = re.compile(
    r"\b(?:no|without|lacks?|missing|neither|nor|e\.g\.,?|such as|for example,?|like|named|called|(?:not|n't) have"
    r"|former|old|formerly|removed|deleted|renamed|new|creates?|generates?|writes?|produces?|saved as)"
    r" (?:(?:an?|any|the|such|file|module|function|method|folder|to) ){0,3}[`*\"']*$",
    re.IGNORECASE,
)
_ABSENT_AFTER = re.compile(
    r"[`*\"']*+ (?:\w++ )?(?:(?:does|do|did)(?: not|n['’]t) (?:yet )?exist|no longer exists"
    r"|(?:is|was|are|were|has been) (?:missing[.,;]|missing$|absent|gone|removed|deleted|renamed|generated))"
)
_DENIED = re.compile(
    r"(?:\b(?:no|not|never|nothing|nobody|instead of|rather than|should|could|would)|n['’]t)\b(?:[^.;:]|\.\S)*$"
    r"|\w['’]s `?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    """Only a `firm` mention claims that its subject exists. A `doubted` one may well name what the code lacks."""

    text: str
    start: int
    ticked: bool
    firm: bool
    doubted: bool


def mentions(text: str, is_path: Callable[[str], bool]) -> Iterator[Mention]:
    start = 0
    lines = [Line(0, line) for line in text.splitlines(keepends=True)]
    fenced = marked([Line(0, line.text.rstrip()) for line in lines]) if "```" in text or "~~~" in text else lines
    for line, mark in zip(lines, fenced, strict=True):
        if not mark.code and len(line.text) > 2:
            output = bool(_OUTPUT.match(line.text[:MAX_MENTION_LENGTH]))
            for begin, end, ticked, firm in _in_line(line.text, is_path):
                before, after = line.text[max(begin - 60, 0) : begin], line.text[end : end + 60]
                word = line.text[begin:end]
                firm = firm and not output and _claimed(before, word, after)
                yield Mention(word, start + begin, ticked, firm, doubted=bool(_DENIED.search(before)))
        start += len(line.text)


def _claimed(before: str, word: str, after: str) -> bool:
    in_a_pattern = (
        (before.endswith(("*", "}", ">", "]", ")", "?", "…")) and word[0] in "/\\._-")
        or (after.startswith(("*", "{", "<", "[", "?", "…", "..")) and word[-1] in "/\\_-")
        or re.search(r"[\w/][*?{]$|=[\"']?$|\{\S*,$", before)
        or re.match(r"[._-]?(?:\*+[\w/.]\w|[{<\[])|\.\*", after)
    )
    return not (in_a_pattern or _COMMAND.search(before) or _ABSENT_BEFORE.search(before) or _ABSENT_AFTER.match(after))


def _in_line(line: str, is_path: Callable[[str], bool]) -> Iterator[tuple[int, int, bool, bool]]:
    """Each mention's start and end, whether it stands alone in backticks, and whether it may be firm."""
    position = 0
    for span in _SPAN.finditer(line):
        yield from ((*place, False, True) for place in _tokens(line, position, span.start(), is_path))
        begin, end = span.span(2)
        position = span.end()
        if len(span[2]) <= MAX_MENTION_LENGTH and is_path(span[2]):
            yield begin, end, True, True
            continue
        for first, last in _tokens(line, begin, end, is_path):
            alone = first == begin and (last == end or line[last] == "[" or bool(_CALL.fullmatch(line, begin, end)))
            yield first, last, alone, alone
    yield from ((*place, False, True) for place in _tokens(line, position, len(line), is_path))


def _tokens(line: str, begin: int, end: int, is_path: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    for token in _TOKEN.finditer(line, begin, end):
        if not token[1] or len(token[1]) > MAX_MENTION_LENGTH:
            continue
        if not _NAME_LIKE.search(token[1]) and not line.startswith("(", token.end()):
            continue
        for first, last in _apart_from_prose(line, *token.span(), is_path):
            word = line[first:last].rstrip(".:#-–~")
            marks = len(word) - len(word.rstrip("_"))
            if marks and word.startswith("_" * marks) and "." in word and not is_path(word):
                first, word = first + marks, word[marks:-marks]
            last = first + len(word)
            arguments = _ARGUMENTS.match(line, last, end)
            # Outside backticks, "invoice(s)" is prose.
            if arguments and (arguments[0] == "()" or line[first - 1 : first] == "`"):
                yield first, arguments.end()
            elif len(word) > 2 and _NAME_LIKE.search(word):
                suffix = _LINE_IN_WORDS.match(line, last, end)
                yield first, suffix.end() if suffix else last


def _apart_from_prose(line: str, begin: int, end: int, is_path: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Only the repository can tell where prose in an unspaced script ends and a path in that script begins."""
    if _RUN.fullmatch(line, begin, end) or line[begin - 1 : begin] == "`":
        yield begin, end
        return
    while path := _UP_TO_EXTENSION.match(line, begin, end):
        run = list(_RUN.finditer(line, begin, path.end()))[-1].start()
        starts = range(max(begin, run - 40), run + 1)
        if (first := next((first for first in starts if is_path(line[first : path.end()])), None)) is not None:
            yield first, path.end()
        elif line[run].isalnum() and not re.search(r"[/\\]", line[begin:run]):
            yield run, path.end()
        begin = path.end()
    yield from (run.span() for run in _RUN.finditer(line, begin, end) if run[0][0].isalnum())
