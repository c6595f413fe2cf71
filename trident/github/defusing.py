"""Text from models and outsiders, made unable to act on GitHub.

An invisible character breaks each trigger. That works in a title, a commit message or a table alike, where a code span
would not, and does not depend on parsing Markdown exactly as GitHub does.
"""

import re

BREAK = "\N{ZERO WIDTH SPACE}"
# A closing keyword does nothing without one of these after it.
REFERENCE = r"\#(?=\d) | \bGH\\?-(?=\d) | /(?:issues|pull|discussions)\\?/(?=\d)"
REFERENCES = re.compile(REFERENCE, re.I | re.X)
TRIGGERS = re.compile(
    rf"""{REFERENCE}
    | @(?=[^\s{BREAK}])     # a mention
    | &(?=\#?\w+;)          # an entity, which could spell any of these
    | <(?=[a-z/!?])         # HTML, which can hide text or imitate Trident's mark
    | !(?=\[)               # an image, which is fetched when it is shown
    | ^[ \t]*(?=/[a-z])     # a command to a bot
    """,
    re.I | re.X | re.M,
)


def defuse(text: str) -> str:
    """Reads the same, but mentions nobody, and closes or refers to no issue. For bodies, titles and commit messages."""
    return TRIGGERS.sub(rf"\g<0>{BREAK}", text)


def code_block(text: str, language: str = "") -> str:
    """A block that the text cannot close, to be placed at the start of a line.

    References are broken even here, because a merge queue may make a description into a commit message.
    """
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    inert = REFERENCES.sub(rf"\g<0>{BREAK}", text.rstrip())
    return f"{fence}{language}\n{inert}\n{fence}"
