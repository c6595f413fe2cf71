"""Whether the words around a name claim that it exists. Only English is understood.

A false error blocks the writer, so a doubtful name is never reported missing.
"""

import re
from collections.abc import Iterator

from briefs.block.lines import BULLET, Line, marked

_ITEM = re.compile(rf"\s*+(?:{BULLET}|\w{{1,3}}[.):] )")
_OUTPUT = re.compile(
    r"\s*+(?:File \"|at \S++ ?(?:\[as \w++\] )?\(|(?:at|from) \S+:\d++(?::\d++\s*+$|:in )|\$ |>>> |#\d++ +0x"
    r"|diff --git|[-+]{3} [ab]/|[\w.]*(?:Error|Exception|Warning): |\S+:\d++(?:: in \w| \+0x)"
    r"|FAILED |ERROR |SKIPPED |E {3}|==\d++==)"
)
_COMMAND = re.compile(r"(?:^|\s)(?:python3?|node|bash|pip|npm|npx|git|curl|mkdir|cp|mv|rm|--?[a-z][\w-]*+) $")
_ABSENT_BEFORE = re.compile(
    r"\b(?:no|without|lacks?|missing|neither|nor|e\.g\.,?|such as|for example,?|named|(?:not|n't) have|former(?:ly)?"
    r"|(?:remove|delete|rename)d?|creates?|generates?|writes?|produces?|saved? as)"
    r" (?:(?:an?|any|the|such|new|file|module|function|method|folder|to) ){0,3}[`*\"']*$",
    re.IGNORECASE,
)
_ABSENT_AFTER = re.compile(
    r"[`*\"']*+ (?:\w++ )?(?:(?:does|do|did)(?: not|n['’]t) (?:yet )?exist|no longer exists"
    r"|(?:is|was|are|were|has been) (?:missing(?! \w)|absent|gone|removed|deleted|renamed|generated))"
)
_DENIED = re.compile(
    r"(?:\b(?:no|not|never|nothing|nobody|instead of|rather than|should|could|would)|n['’]t)\b(?:[^.;:]|\.\S)*$"
    r"|\w['’]s `?$",
    re.IGNORECASE,
)


def unfenced(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line outside fences, with its offset and whether it is the writer's own words rather than code or output."""
    lines = text.splitlines(keepends=True)
    fenced = set()
    if "```" in text or "~~~" in text:
        fenced = {
            line.number for line in marked([Line(*each) for each in enumerate(map(str.rstrip, lines))]) if line.code
        }
    start, blank, indented, listing = 0, False, False, False
    for number, line in enumerate(lines):
        if not line.isspace() and number not in fenced:
            deep = line.startswith(("    ", "\t"))
            item = bool(_ITEM.match(line))
            listing = item or (listing and (line[0].isspace() or not blank))
            indented = deep and (indented or (blank and not listing))
            yield start, line, not indented and not _OUTPUT.match(line[:300])
        start, blank = start + len(line), line.isspace()


def claimed(before: str, word: str, after: str) -> bool:
    """Not for part of a pattern or a command, nor where the sentence itself says that the thing is not there."""
    in_a_pattern = (
        (before.endswith(("*", "}", ">", "]", ")", "?", "…")) and word[0] in "/\\._-")
        or (after.startswith(("*", "{", "<", "[", "?", "…", "..")) and word[-1] in "/\\_-")
        or re.search(r"[\w/][*?{]$|=[\"']?$|\{\S*,$", before)
        or re.match(r"[._-]?(?:\*+[\w/.]\w|[{<\[])|\.\*", after)
    )
    return not (in_a_pattern or _COMMAND.search(before) or _ABSENT_BEFORE.search(before) or _ABSENT_AFTER.match(after))


def doubted(before: str) -> bool:
    """As in "it never calls bulk_create()" or "Django's bulk_create()", where a name need not be the repository's."""
    return bool(_DENIED.search(before))
