"""Which part a phrase names: "What this PR fixes" is FIXES, and "Non-goals" is OUT OF SCOPE."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from briefs.block.report import Part


class Fit(IntEnum):
    LOOSE = 0  # a part's name among words that labels do not use
    SYNONYM = 1
    NAME = 2


class Wording(NamedTuple):
    part: Part
    fit: Fit
    detail: str  # what the label says besides its name, such as "§ 4.2"


_CHANGE = "sprint|pr|mr|pull request|change|patch|commit|brief|run|ticket|task|release|iteration|round|work|branch"
# The first match wins: "not in scope" holds "scope", and "gap to the spec" holds "spec".
_NAMES = [
    (Part.OUT_OF_SCOPE, Fit.NAME, r"out(?:side)? (?:of )?(?:the )?scope|outofscope|not in (?:the )?scope|oos"),
    (
        Part.OUT_OF_SCOPE,
        Fit.SYNONYM,
        r"non ?goals?|non scope|defer(?:s|red|rals?|ring)?|exclu(?:ded|des|sions?)|postponed|descoped|later|can wait"
        r"|(?:not|wont|doesnt|isnt) (?:be )?(?:do|doing|done|fix|fixed|fixing|included?|covered|addressed|changing"
        r"|now|in this|part of)|wontfix|left out|future work|follow ups?|^out$",
    ),
    (Part.GAP, Fit.NAME, r"gaps? (?:to|we) fix"),
    (Part.FIXES, Fit.NAME, r"fix(?:es|ed|ing)?"),
    (Part.GAP, Fit.NAME, r"gaps?"),
    (Part.SPEC, Fit.NAME, r"specs?|specifications?|specified"),
    (Part.CURRENT, Fit.NAME, r"current(?:ly)?(?! (?:problem|issue|sprint))"),
    (
        Part.GAP,
        Fit.SYNONYM,
        r"problems?|issues?|missing|wrong|broken|deltas?|differ(?:s|ences?)?|discrepanc(?:y|ies)|mismatch(?:es)?"
        r"|shortfalls?|divergences?|deviations?|defects?|bugs?",
    ),
    (
        Part.SPEC,
        Fit.SYNONYM,
        r"expect(?:ed|ations?)|require(?:d|ments?)|desired|intended|should|wanted|to be$"
        r"|goals?|target|contract|(?:design|docs?|prd|rfc|standard) says?",
    ),
    (
        Part.FIXES,
        Fit.SYNONYM,
        rf"(?:in )?scope|solutions?|propos(?:al|ed)|changes|deliver(?:s|ables)|remed(?:y|ies)|will do|to do|plan"
        rf"|this (?:{_CHANGE})",
    ),
    (
        Part.CURRENT,
        Fit.SYNONYM,
        r"actual(?:ly)?|today|todays|now|existing|observed|present|as is|status quo|reality|what happens|code does",
    ),
]
_PATTERNS = [(part, fit, re.compile(rf"\b(?:{pattern})\b")) for part, fit, pattern in _NAMES]
_ANY_NAME = re.compile(r"\b(?:" + "|".join(pattern for _, _, pattern in _NAMES) + r")\b")
_FILLER = re.compile(
    rf"\b(?:{_CHANGE}|the|a|an|this|our|we|i|it|its|what|whats|how|is|are|be|will|to|of|in|for|from|by|at|as|per|and|"
    r"vs|between|according|that|here|s|says?|said|states?|reads|requires|wants|does|do|did|has|happens?|works|closes|"
    r"addresses|wiring|wired|behaviou?r|behaves|code|codebase|implementation|implemented|system|app|status|situation|"
    r"result|outcome|explicit(?:ly)?|deliberately|intentionally|known|identified|found|remaining|planned|included|"
    r"needed|list|items?|analysis|summary|right|time|week|product|functional|technical|main|key|still|"
    r"where|they|were|left|being|gets|get|about|instead|yet|exists?)\b"
)
# A citation or an aside: "(docs/spec.md)", "§ 4.2", "section 3", a path, a quoted heading, a number or a gap's id.
_DETAIL = re.compile(
    r"""\([^()]*\)|\[[^][]*\]|`[^`]*`|["“][^"”]*["”]|<[^<>]*>|§.*?(?=\s+(?:says?|states|requires|reads)\b|$)"""
    r"|\b(?:section|sec\.|chapter)\s+\S+|(?<!\S)(?:\S+\.\w\S*|\S*\d\S*)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(re.sub("['’]", "", normalize("NFKC", text).casefold())))


def _unknown(text: str) -> list[str]:
    return _FILLER.sub("", _ANY_NAME.sub("", _words(text))).split()


@lru_cache(maxsize=1024)
def wording(phrase: str) -> Wording | None:
    bare = _DETAIL.sub(" ", phrase)
    words = _words(bare)
    if words.count(" ") > 7 or not _ANY_NAME.search(words):
        return None
    part, fit, name = next((part, fit, name) for part, fit, pattern in _PATTERNS if (name := pattern.search(words)))
    unknown = _unknown(bare)
    if not unknown:
        details = [found for found in _DETAIL.findall(phrase) if _unknown(found)]
        return Wording(part, fit, " ".join(details).strip(" *_"))
    at_an_end = name.start() == 0 or name.end() == len(words) or words.endswith(("says", "does"))
    if fit is Fit.NAME and len(unknown) <= 3 and at_an_end:
        return Wording(part, Fit.LOOSE, phrase.strip(" *_"))
    return None
