"""What is remembered of a file: its length, its words and what it defines. Kept by blob, so commits share it."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_letters, digits
from threading import Lock
from zlib import crc32

from cachetools import LRUCache

from briefs.grounding.conventions import BINARY, CODE
from briefs.grounding.limits import MAX_SOURCE_BYTES, MB
from briefs.grounding.tree import Tree, extension_of
from trident.vcs.git import text
from trident.vcs.mirror import Mirror

_BATCH_BYTES = 4 * MB
_NAME = rb"([A-Za-z_$\x80-\xff][\w$\x80-\xff]{0,99}+)"
_PYTHON = re.compile(rb"\n(?:[ \t]*+(?:(?:async )?def|class) |(?=\w++ ?[:=]))" + _NAME)
_OTHER = re.compile(
    rb"\n[ \t]*+(?:"
    rb"(?:[a-z]{3,9}+(?:\(\w++\))? ){0,4}?"
    rb"(?:class|def|defp|defmodule|function\*?|func(?: \([^()\n]{1,80}+\))?|fn|fun|sub|interface|struct|enum|trait"
    rb"|type|module|object|record|protocol|const|#define) (?:self\.)?"
    # A method or C function: perhaps some types, then a name whose parameters are followed by a body.
    rb"|(?!(?:if|for|while|switch|catch|return|else|await|new)\b)(?:[\w<>\[\],.?*&]{1,60}+ \*?){0,5}(?:\w++::)?"
    rb"(?=[\w$]++\([^()\n;]{0,200}+\)[^()\n;=]{0,80}?\s?\{))" + _NAME
)


def _keeping(characters: str) -> bytes:
    return bytes(byte if chr(byte) in characters else 32 for byte in range(256))


_WORD, _DOTTED = _keeping(ascii_letters + digits + "_"), _keeping(ascii_letters + digits + "_.-")


class Words:
    """A set of ASCII words and dotted names, in four bytes each. A rare collision passes a word as present."""

    def __init__(self, hashes: Iterable[int]) -> None:
        self.hashes = array("I", sorted(hashes))

    def __contains__(self, word: str) -> bool:
        wanted = crc32(word.encode(errors="replace"))
        position = bisect_left(self.hashes, wanted)
        return position < len(self.hashes) and self.hashes[position] == wanted


@dataclass(frozen=True, slots=True)
class Outline:
    lines: int
    words: Words
    # "name line" pairs, each after a line end. One string takes a tenth of the memory of a dictionary.
    definitions: str

    def names(self) -> list[str]:
        return self.definitions.split()[::2]

    def line_of(self, name: str, after: int = 0) -> int | None:
        """The first definition past a line, or else the first of all."""
        lines = [int(rest.partition("\n")[0]) for rest in self.definitions.split(f"\n{name} ")[1:]]
        return next((line for line in lines if line > after), lines[0] if lines else None)

    def has(self, name: str) -> bool:
        """Any use counts: an import or a call shows as well as a definition that the writer looked at this file."""
        if not name.isascii():
            return self.line_of(name) is not None
        return all(word in self.words for word in name.split("$") if word)


_OPAQUE = Outline(0, Words(()), "")


def _outline(content: bytes, extension: str) -> Outline:
    if b"\0" in content[:8000]:
        return _OPAQUE
    dotted = {word.rstrip(b".") for word in set(content.translate(_DOTTED).split())}
    words = dotted.union(b" ".join(dotted).translate(_WORD).split())
    definitions, line, position = [], 0, 0
    if extension in CODE:
        source = b"\n" + content
        for match in (_PYTHON if extension in ("py", "pyi") else _OTHER).finditer(source):
            line += source.count(b"\n", position, match.start(1))
            position = match.start(1)
            if (name := text(match[1])).replace("$", "_").isidentifier():
                definitions.append(f"\n{name} {line}")
    return Outline(len(content.splitlines()), Words(map(crc32, words)), "".join(definitions))


_outlines = LRUCache[tuple[str, str], Outline](
    96 * MB, getsizeof=lambda outline: 600 + 4 * len(outline.words.hashes) + len(outline.definitions)
)
_lock = Lock()


def readable(tree: Tree, path: str) -> bool:
    return path in tree.files and tree.files[path].size <= MAX_SOURCE_BYTES and extension_of(path) not in BINARY


def outlines(mirror: Mirror, tree: Tree, paths: Iterable[str]) -> Iterator[tuple[str, Outline]]:
    """The outlines of the text files among `paths`, in no fixed order."""
    batch, size = [], 0
    for path in paths:
        if not readable(tree, path):
            continue
        with _lock:
            outline = _outlines.get((tree.files[path].id, extension_of(path)))
        if not outline:
            batch.append(path)
            size += tree.files[path].size
        elif outline is not _OPAQUE:
            yield path, outline
        if size >= _BATCH_BYTES:
            yield from _read(mirror, tree, batch)
            batch, size = [], 0
    if batch:
        yield from _read(mirror, tree, batch)


def _read(mirror: Mirror, tree: Tree, paths: list[str]) -> Iterator[tuple[str, Outline]]:
    # By id rather than through `Mirror.read`, which has git walk the tree again for every path.
    request = "".join(f"{tree.files[path].id}\n" for path in paths).encode()
    reply, position = mirror.run("cat-file", "--batch=", "--buffer", stdin=request).stdout, 0
    for path in paths:
        blob, extension = tree.files[path], extension_of(path)
        outline = _outline(reply[position + 1 : position + 1 + blob.size], extension)
        position += blob.size + 2
        with _lock:
            _outlines[blob.id, extension] = outline
        if outline is not _OPAQUE:
            yield path, outline
