"""Whether two lessons say the same, and whether they are about the same kind of mistake."""

import re

from trident.pipeline.panel.likeness import ANYWHERE, shared_words
from trident.pipeline.reviewing.debts import SAME_NOTE

COMPARED = 1000

_NAME_IN_CODE = re.compile(r"`[^`\n]*`|\b(?=\w*(?:_|[a-z][A-Z]))\w+")


def says_the_same(one: str, other: str) -> bool:
    return shared_words(one[:COMPARED], other[:COMPARED]) >= SAME_NOTE


def kinship(one: str, other: str) -> float:
    """Zero for different mistakes. The same sentence about two names in the code is one mistake, made twice."""
    one, other = one[:COMPARED], other[:COMPARED]
    bare, other_bare = _NAME_IN_CODE.sub("", one).strip(), _NAME_IN_CODE.sub("", other).strip()
    shared = max(shared_words(one, other), shared_words(bare, other_bare) if bare else 0)
    return shared if shared >= ANYWHERE else 0
