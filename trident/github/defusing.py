"""Text from models and outsiders, made unable to act on GitHub.

An invisible character breaks each trigger. That works in a title, a commit message or a table alike, where a code span
would not, and does not depend on parsing Markdown exactly as GitHub does.
"""

import re

BREAK = "\N{ZERO WIDTH SPACE}"
TRIGGERS = re.compile(
    rf"""
    \#(?=\d) | \bGH\\?-(?=\d) | /(?:issues|pull|discussions)\\?/(?=\d)  # what a closing keyword needs after it
    | \[(?=(?:skip|no)[ -](?:ci|actions)\] | (?:ci|actions)[ -]skip\]) | \bskip(?=-checks:)  # a commit with no CI
    | @(?=[^\s{BREAK}])     # a mention
    | &(?=\#?\w+;)          # an entity, which could spell any of these
    | <(?=[a-z/!?])         # HTML, which can hide text or imitate Trident's mark
    | !(?=\[)               # an image, which is fetched when it is shown
    | ^[ \t]*(?=/[a-z])     # a command to a bot
    """,
    re.I | re.X | re.M,
)


def defuse(text: str) -> str:
    """Reads the same, but mentions nobody, refers to no issue and skips no CI. For posts and commit messages."""
    return TRIGGERS.sub(rf"\g<0>{BREAK}", text)
