"""The stretches of a text that may name a path or a symbol."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from briefs.grounding.claims import claimed, doubted, unfenced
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
    rf"{_URL}|((?>(?!{_URL})[^{_APART}]|(?<=/)\[{{1,2}}[\w.-]{{1,40}}+\]{{1,2}}|(?<=/)\([\w.-]{{1,40}}+\)(?=/))++)"
)
_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1(?!`)")
_NAME_LIKE = re.compile(r"[./\\:#]|file$")
_ARGUMENTS = re.compile(r"\([^()]{0,120}+\)")
_CALL = re.compile(r"[\w.:#$]++\(.*\);?")
_LINE_IN_WORDS = re.compile(r",? (?:(?:at|on) )?lines? \d{1,9}(?:[-–]\d{1,9})?(?![\w%]|[.,]\d)")
_RUN = re.compile(f"[^{UNSPACED}]+")
_UP_TO_EXTENSION = re.compile(rf".*?\.[A-Za-z0-9]++[^{UNSPACED}]*+")


@dataclass(frozen=True)
class Mention:
    """Only a `firm` mention claims that its subject exists. A `doubted` one may well name what the code lacks."""

    text: str
    start: int
    ticked: bool
    firm: bool
    doubted: bool


def mentions(text: str, is_path: Callable[[str], bool]) -> Iterator[Mention]:
    for start, line, own_words in unfenced(text):
        for begin, end, ticked, firm in _in_line(line, is_path):
            before, word, after = line[max(begin - 60, 0) : begin], line[begin:end], line[end : end + 60]
            firm = firm and own_words and claimed(before, word, after)
            yield Mention(word, start + begin, ticked, firm, doubted(before))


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
        if (
            first := next((first for first in starts if is_path(line[first : path.end()].rstrip("."))), None)
        ) is not None:
            yield first, path.end()
        elif line[run].isalnum() and not re.search(r"[/\\]", line[begin:run]):
            yield run, path.end()
        begin = path.end()
    yield from (run.span() for run in _RUN.finditer(line, begin, end) if run[0][0].isalnum())
