"""Debian 12 has Python 3.11.2. There, a group that is repeated possessively keeps part of a try that failed.

An atomic group, repeated in the same way, means the same and is matched rightly.
"""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE = r"(?:[*+?]|\{[\d,]+\})\+"
TOKEN = re.compile(rf"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?>|\(|\)(?:{POSSESSIVE})?|\0{POSSESSIVE}", re.DOTALL)


def texts_in(source):
    """What an f-string fills in is a NUL here, and may be a group."""
    nodes = list(ast.walk(ast.parse(source)))
    parts = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "\0" for part in node.values)
        elif isinstance(node, ast.Constant) and node not in parts and isinstance(node.value, str | bytes):
            yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")


def is_misread(pattern):
    opened = []
    for token in TOKEN.findall(pattern):
        if token.startswith("("):
            opened.append(token)
        elif token.startswith((")", "\0")):
            opening = opened.pop() if opened and token.startswith(")") else ""
            if token != ")" and opening != "(?>":
                return True
    return False


def test_only_atomic_groups_are_repeated_possessively():
    assert [is_misread(each) for each in (r"(?:a(?>b))++", r"(?>a(?:b))++", r"[(]\)++")] == [True, False, False]
    sources = {
        path: path.read_text() for app in ("trident", "briefs", "reviewqueue") for path in (ROOT / app).rglob("*.py")
    }
    suspects = {path: source for path, source in sources.items() if re.search(r"[*+?}]\+", source)}

    assert [(path, text) for path, source in suspects.items() for text in texts_in(source) if is_misread(text)] == []
