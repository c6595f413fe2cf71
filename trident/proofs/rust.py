"""Rust keeps tests inside the files that they test, so a change's tests are laid over `start` item by item."""

import re
from dataclasses import dataclass

from pygments.lexers.rust import RustLexer
from pygments.token import Comment, String, is_token_subtype

_FOR_TESTS = re.compile(r"#\[\s*(cfg\(\s*(all\(\s*)?test\s*[,)]|(\w+::)*(rs)?test\b)")
_DECLARATION = re.compile(r"\bmod\s+(\w+)\s*;\Z")


@dataclass(frozen=True)
class Item:
    """One thing at the top of a file, with the attributes and comments before it."""

    text: str
    # Without comments and strings.
    code: str

    @property
    def is_test(self) -> bool:
        return bool(_FOR_TESTS.search(self.code.partition("{")[0]))

    @property
    def module(self) -> str:
        """The name in `mod name;`."""
        return found[1] if (found := _DECLARATION.search(self.code)) else ""


def items(source: str) -> list[Item]:
    found, text, code, depth = [], "", "", 0
    for _, kind, value in RustLexer().get_tokens_unprocessed(source + "\n"):
        text += value
        if is_token_subtype(kind, Comment.Preproc):  # An attribute.
            code += value
            if re.fullmatch(r"\s*#!\[[^\[\]]*]", code):
                found.append(Item(text, code))
                text = code = ""
        elif not (is_token_subtype(kind, Comment) or is_token_subtype(kind, String)):
            code += value
            depth += (value in ("{", "(", "[")) - (value in ("}", ")", "]"))
            if depth == 0 and value in ("}", ";"):
                found.append(Item(text, code))
                text = code = ""
    return [*found, Item(text, code)]


def with_tests_of(old: list[Item], new: list[Item], added_modules: set[str]) -> str:
    """The old product code with the new tests. It declares the added modules, which then hold only their tests."""
    laid = [item for item in new if item.is_test or item.module in added_modules]
    declared = {item.module for item in laid} - {""}
    kept = [item for item in old if not item.is_test and item.module not in declared]
    return "".join(item.text for item in (*kept, *laid)) + "\n"
