"""Cited functions, classes, members and modules.

No language is parsed, and a member may be inherited or made at run time. So a symbol is called missing only if the
word is absent from the file that was named, or from the whole repository.
"""

import re

from briefs.grounding import conventions as usual
from briefs.grounding.citation import Citation
from briefs.grounding.lookup import Lookup
from briefs.grounding.mentions import Mention
from briefs.grounding.spelling import MAX_SUGGESTIONS, alike
from briefs.grounding.tree import Tree, folder_of
from trident.context import kinds
from trident.context.entries import Entry
from trident.context.kinds import name_of

_SEPARATOR = re.compile(r"\.|::|#")
_SYMBOL = re.compile(r"([^\W\d]\w*+(?>(?:\.|::|#)[^\W\d]\w*+){0,9}+)(\(.*\))?")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")


def symbol_in(lookup: Lookup, mention: Mention, symbol: str, files: dict[str, Entry]) -> Citation | None:
    """For a symbol that is cited with its file, which is one of `files`."""
    names = _SEPARATOR.split(symbol)
    if found := _found(mention, names, files):
        return found
    if not mention.firm or not symbol.isascii() or not lookup.may_search():
        return None
    path, entry = max(files.items(), key=lambda file: file[1].has(names[0]))
    absent = next(name for name in names if not entry.has(name))
    homes = lookup.entries(lookup.vocabulary.homes.get(absent, ()))
    if absent != names[0] and any(entry.has(name) for home in homes.values() for name in _classes(home)):
        # The file uses a class from a file that defines the member, and so may inherit it.
        return Citation(mention.text, "symbol", True, path, entry.line_of(names[0]))
    written = mention.text[mention.text.index(":", 2) :]
    moved = [home + written for home, other in homes.items() if all(map(other.has, names))]
    near = [_swapped(mention.text, absent, name) for name in alike(absent, entry.names())]
    suggestions = [*moved[:2], *near][:MAX_SUGGESTIONS]
    return Citation(mention.text, "symbol", False, path, None, f"{path} has no {absent}.", suggestions)


def cite_symbol(lookup: Lookup, mention: Mention) -> Citation | None:
    if not (match := _SYMBOL.fullmatch(mention.text)):
        return None
    names, called = _SEPARATOR.split(match[1]), bool(match[2])
    if len(names) == 1:
        return _function(lookup, mention, names[0]) if called else None
    if not called and (names[-1].lower() in kinds.CODE | usual.SERVED | usual.DOMAINS or len(names[-1]) < 2):
        return None
    if names[0] in usual.LIBRARIES and not lookup.tree.ending(f"{names[0]}/{names[1]}.py"):
        return None
    return _in_module(lookup, mention, names) or _member(lookup, mention, names, called)


def _function(lookup: Lookup, mention: Mention, name: str) -> Citation | None:
    if name in usual.STANDARD_NAMES:
        return None
    if homes := lookup.vocabulary.homes.get(name):
        return _found(mention, [name], lookup.entries(homes[:1]))
    if not _unheard_of(lookup, mention, name) or not lookup.may_search():
        return None
    near = lookup.vocabulary.spellings.near(name)
    # A single word is as likely a library's, unless it is long and one slip from a name that is here.
    return _missing(mention, name, None, near) if _COMPOUND.search(name) or (near and len(name) > 6) else None


def _member(lookup: Lookup, mention: Mention, names: list[str], called: bool) -> Citation | None:
    owner, member = names[:2]
    if owner.islower() or not (called or mention.ticked or member[0].islower() or member[0] == "_"):
        return None
    if files := lookup.entries(lookup.vocabulary.homes.get(owner, ())):
        if found := _found(mention, [owner, member], files):
            return found
        if owner.isupper() or not _unheard_of(lookup, mention, member) or not lookup.may_search():
            return None
        near = alike(member, (name for entry in files.values() for name in entry.names()))
        # "the Invoice.then" is two sentences without their space.
        sure = called or mention.ticked or _COMPOUND.search(member)
        return _missing(mention, member, next(iter(files)), near) if sure else None
    if not _unheard_of(lookup, mention, owner) or member not in lookup.vocabulary.homes or not lookup.may_search():
        return None
    homes = {name: lookup.entries(lookup.vocabulary.homes[name]) for name in lookup.vocabulary.spellings.near(owner)}
    near = [name for name, files in homes.items() if any(entry.line_of(member) for entry in files.values())]
    return _missing(mention, owner, None, near) if near else None


def _in_module(lookup: Lookup, mention: Mention, names: list[str]) -> Citation | None:
    tree = lookup.tree
    size, path = next(
        ((size, path) for size in range(len(names), 0, -1) if (path := _module(tree, names[:size]))), (0, "")
    )
    if not path:
        return None
    if size == len(names):
        return Citation(mention.text, "file", True, path)
    name, package = names[size], path.endswith("/")
    files = lookup.entries([f"{path}__init__.py" if package else path])
    if found := _found(mention, names[size:], files) or _found(mention, [name], files):
        return found
    # In "invoice.total", the first word is as likely a variable as a module.
    top = path.removesuffix(".py").rstrip("/").removesuffix("/".join(names[:size]))
    if not path.endswith((".py", "/")) or f"{top}__init__.py" in tree.files or kinds.TESTS.search(top):
        return None
    if not mention.firm or (size == 1 and not package) or name in usual.DOMAINS or not lookup.may_search():
        return None
    move = package and (lookup.history.fates.get(f"{path}{name}.py") or lookup.history.fates.get(f"{path}{name}/"))
    if move and move.new:
        module = move.new.removeprefix(top).removesuffix(".py").strip("/").replace("/", ".")
        renamed = module + mention.text[len(".".join(names[: size + 1])) :]
        message = f"It was renamed to {move.new} on {move.day}."
        return Citation(mention.text, "file", False, move.old, None, message, [renamed])
    if not _unheard_of(lookup, mention, name) or f"{path}{name}.py" in lookup.ignores:
        return None
    modules = [name_of(each).removesuffix(".py").rstrip("/") for each in tree.inside(path)] if package else []
    near = alike(name, [*modules, *(each for entry in files.values() for each in entry.names())])
    return _missing(mention, name, path, near) if near or size > 1 or move else None


def _module(tree: Tree, names: list[str]) -> str | None:
    stem = "/".join(names)
    endings = (".py", "/", ".java", ".kt") if len(names) > 1 else (".py", "/")
    matches = (path for ending in endings for path in tree.ending(stem + ending))
    return min(matches, key=lambda path: folder_of(path).count("/"), default=None)


def _found(mention: Mention, names: list[str], files: dict[str, Entry]) -> Citation | None:
    having = [(path, entry) for path, entry in files.items() if all(map(entry.has, names))]
    if not having:
        return None
    path, entry = min(having, key=lambda file: not file[1].line_of(names[-1]))
    line = None
    for name in names:
        line = entry.line_of(name, after=line or 0) or line
    return Citation(mention.text, "symbol", True, path, line)


def _unheard_of(lookup: Lookup, mention: Mention, name: str) -> bool:
    excused = name in usual.STANDARD_NAMES or name.startswith("__") or usual.PLACEHOLDER.search(name)
    return mention.firm and not mention.doubted and name.isascii() and not excused and not lookup.vocabulary.uses(name)


def _missing(mention: Mention, name: str, path: str | None, near: list[str]) -> Citation:
    suggestions = [_swapped(mention.text, name, other) for other in near]
    return Citation(
        mention.text, "symbol", False, path, None, f"{path or 'The repository'} has no {name}.", suggestions
    )


def _classes(entry: Entry) -> list[str]:
    return [name for name in entry.names() if name[0].isupper() and not name.isupper()]


def _swapped(text: str, old: str, new: str) -> str:
    """With the last `old` before any arguments replaced."""
    call = re.search(r"\([^/]*\)$", text)
    start = text.rindex(old, 0, call.start() if call else None)
    return text[:start] + new + text[start + len(old) :]
