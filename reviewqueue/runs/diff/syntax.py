"""Pygments, applied to part of a file."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType

# A longer line is left plain: some lexers take quadratic time.
MAX_WIDTH = 400
MAX_LEAD = 60
CLASSES = {
    **dict.fromkeys([Keyword, Operator.Word, Comment.Preproc, Name.Decorator], "keyword"),
    **dict.fromkeys([Name.Function, Name.Class, Name.Builtin, Name.Tag, Generic.Heading, Generic.Subheading], "name"),
    **dict.fromkeys([String, Number], "literal"),
    **dict.fromkeys([Comment, String.Doc], "remark"),
}

# A class and the text that has it.
Piece = tuple[str, str]


def lexer_for(path: str) -> Lexer | None:
    name = PurePosixPath(path)
    return _lexer(name.name if name.name in _aliases() else f"*{name.suffix}")


@cache
def _aliases() -> dict[str, list[str]]:
    """By file pattern. Pygments' own search compiles every pattern that it knows, which takes a tenth of a second."""
    aliases: dict[str, list[str]] = defaultdict(list)
    for _, names, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            aliases[pattern] += names[:1]
    aliases["*.mo"] = []  # Far more often gettext's binary than Modelica.
    return dict(aliases)


@lru_cache(maxsize=256)
def _lexer(pattern: str) -> Lexer | None:
    kinds = [find_lexer_class_by_name(alias) for alias in _aliases().get(pattern, [])]
    return max(kinds, key=lambda kind: (kind.priority, -len(kind.name)))() if kinds else None


@cache
def _class_of(token: _TokenType) -> str:
    return CLASSES.get(token) or (_class_of(token.parent) if token.parent else "")


def coloured(path: str, lines: Sequence[str], numbers: Sequence[int]) -> dict[int, list[Piece]]:
    """The pieces of the numbered lines. Only a line that the lexer gives back exactly is among them."""
    lexer = lexer_for(path)
    if lexer is None or not numbers:
        return {}
    span = range(_fresh_start(lines, numbers[0]), numbers[-1] + 1)
    source = "".join(lines[number - 1] if len(lines[number - 1]) <= MAX_WIDTH else "\n" for number in span)
    rows: list[list[Piece]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed(source.removesuffix("\n") + "\n"):
        first, *rest = text.split("\n")
        rows[-1].append((_class_of(token), first))
        rows += [[(_class_of(token), part)] for part in rest]
    return {
        number: pieces
        for number, pieces in zip(span, rows, strict=False)
        if number >= numbers[0] and "".join(text for _, text in pieces) == lines[number - 1].removesuffix("\n")
    }


def _fresh_start(lines: Sequence[str], number: int) -> int:
    """Reading from the top is too slow. A line that opens a block after a blank one is seldom inside a string."""
    for candidate in range(number, max(number - MAX_LEAD, 1), -1):
        before, line, after = [*lines[candidate - 2 : candidate + 1], ""][:3]
        if before.isspace() and line.rstrip().endswith((":", "{", "(")) and _indent(after) > _indent(line):
            return candidate
    return 1 if number <= MAX_LEAD + 1 else number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
