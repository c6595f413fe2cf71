"""The plain commands in a script, such as a workflow's step or a Makefile's recipe."""

import posixpath
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# What only the script's own surroundings could fill in.
UNKNOWN = re.compile(r"[$`{}<>*]")
EXPRESSION = re.compile(r"\$\{\{[^}]*\}\}")


@dataclass(frozen=True)
class Call:
    argv: list[str]
    source: str
    env: dict[str, str] = field(default_factory=dict)
    folder: str = ""

    @property
    def text(self) -> str:
        return " ".join(self.argv)

    @property
    def is_literal(self) -> bool:
        return not UNKNOWN.search(self.text)


def calls_in(script: str, source: str, env: dict[str, str] | None = None, folder: str = "") -> list[Call]:
    calls, env = [], dict(env or {})
    for line in EXPRESSION.sub("$UNKNOWN", script).replace("\\\n", " ").splitlines():
        for argv in _commands(line):
            is_export, own = argv[0] == "export", {}
            argv = argv[1:] if argv[0] in ("export", "env") else argv
            while argv and (assigned := ASSIGNMENT.fullmatch(argv[0])):
                own[assigned[1]], argv = assigned[2], argv[1:]
            if is_export:
                env = env | own
            elif argv[:1] == ["cd"]:
                folder = joined(folder, "".join(argv[1:2]))
            elif argv:
                calls.append(Call(argv, source, env | own, folder))
    return calls


def joined(folder: str, path: str) -> str:
    """The root is the empty text."""
    return "" if (whole := posixpath.normpath(posixpath.join(folder, path))) == "." else whole


def _commands(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    with suppress(ValueError):  # A quote that closes on a later line.
        for token in lexer:
            if token and not token.strip(";&|"):
                commands.append([])
            else:
                commands[-1].append(token)
        return list(filter(None, commands))
    return []
