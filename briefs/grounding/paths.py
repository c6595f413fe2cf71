"""Cited files, folders and lines. A path is called missing only on evidence that it belongs in the repository."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from briefs.grounding import conventions as usual
from briefs.grounding.citation import Citation, Kind
from briefs.grounding.history import Move
from briefs.grounding.lookup import Lookup
from briefs.grounding.mentions import Mention
from briefs.grounding.spelling import MAX_SUGGESTIONS, alike
from briefs.grounding.symbols import symbol_in
from briefs.grounding.tree import Tree, folder_of, folders_above
from trident.context import kinds
from trident.context.kinds import extension_of, name_of

MAX_CANDIDATES = 50

_PARTS = re.compile(
    r"(?P<path>(?:[A-Za-z]:(?=[/\\]))?[^:#]+?)(?P<suffix>"
    r"(?::L?|#L|,? (?:(?:at|on) )?lines? )(?P<line>\d{1,9})(?:[:C]\d+)?(?:(?:[-–]|\.\.)L?(?P<last>\d{1,9})(?:C\d+)?)?"
    r"(?::.*)?|::?(?P<symbol>[^\W\d][\w$]*+(?>(?:\.|::|#)[\w$]++)*+)(?:\(.*\))?|[:#].*|)"
)
_PLAIN = re.compile(r"(?!-)(?:[^$%~@^+:]|(?<=/)[$@+])*")


@dataclass(frozen=True)
class Cited:
    """`path` has forward slashes and no leading one. `suffix` is what follows it, as written."""

    path: str
    rooted: bool
    suffix: str
    line: int | None
    last: int | None
    symbol: str | None

    @classmethod
    def parse(cls, text: str) -> "Cited | None":
        if not (parts := _PARTS.fullmatch(text)):
            return None
        path = parts["path"].replace("\\_", "_") if "/" in text else parts["path"]
        path = re.sub(r"\\+", "/", path).removeprefix("./")
        line, last = (int(number) if number else None for number in (parts["line"], parts["last"]))
        return cls(path.lstrip("/"), path.startswith("/"), parts["suffix"], line, last, parts["symbol"])

    @property
    def kind(self) -> Kind:
        return "line" if self.line is not None else "symbol" if self.symbol else "file"

    def among(self, tree: Tree) -> list[str]:
        matches = tree.ending(self.path) or (tree.ending(f"{self.path}/") if "/" in self.path else [])
        if not matches and extension_of(self.path):
            # "readme.md" and "travis.yml" leave no doubt which file is meant.
            folder, name = folder_of(self.path), name_of(self.path)
            matches = tree.ending(self.path, any_case=True) or tree.ending(f"{folder}.{name}")
        # A route such as /api/users is no citation of some deeper folder.
        return [path for path in matches if not self.rooted or path.startswith(self.path) or extension_of(path)]


def names_a_path(tree: Tree, text: str) -> bool:
    cited = Cited.parse(text)
    return bool(cited and cited.among(tree))


def cite_path(lookup: Lookup, mention: Mention) -> Citation | None:
    cited = Cited.parse(mention.text)
    if not cited or not cited.path:
        return None
    if matches := cited.among(lookup.tree):
        return _within(lookup, mention, cited, matches)
    parts = cited.path.split("/")
    if cited.rooted or ":" in parts[0] or parts[0] in ("..", "~", "a", "b"):
        # A path on someone's machine or in a diff, whose line numbers may be of another version.
        tails = ("/".join(parts[start:]) for start in range(1, len(parts) - 1))
        tail = next((tail for tail in tails if tail in lookup.tree.files), None)
        if tail and not kinds.GENERATED.search(cited.path):
            return Citation(mention.text, "file", True, tail, cited.line)
    return _missing(lookup, mention, cited) if mention.firm and _may_be_ours(lookup.tree, cited) else None


def _within(lookup: Lookup, mention: Mention, cited: Cited, matches: list[str]) -> Citation | None:
    the_file = Citation(mention.text, "file", True, matches[0])
    if cited.kind == "file" or len(matches) > MAX_CANDIDATES:
        return the_file
    files = lookup.entries(matches)
    if len(files) < len(matches):
        return the_file
    if cited.symbol:
        in_code = extension_of(cited.path) in kinds.CODE
        return (in_code and symbol_in(lookup, mention, cited.symbol, files)) or the_file
    first, last = cited.line or 0, max(cited.line or 0, cited.last or 0)
    for path, entry in files.items():
        # An editor shows an empty line after the last line end.
        if first > 0 and first <= max(entry.lines, 1) and last <= entry.lines + 1:
            return Citation(mention.text, "line", True, path, first)
    path = max(files, key=lambda path: files[path].lines)
    count = files[path].lines
    message = f"{path} has {count:,} line{'s' * (count != 1)}." if first else "Lines are counted from 1."
    shorter = [f"{path}:{first}-{count}"] if 0 < first < count else []
    return Citation(mention.text, "line", False, path, first, message, [*shorter, path])


def _may_be_ours(tree: Tree, cited: Cited) -> bool:
    path, extension = cited.path, extension_of(cited.path)
    first = path.partition("/")[0]
    if "/" not in path and (extension not in tree.extensions or extension not in kinds.CODE | kinds.DATA):
        return False
    return not (
        not _PLAIN.fullmatch(path)
        or re.search(r"\.\.|//|\s|\.\w+/.*\.\w+/|\w\.(?:[a-z]{1,4})/", path)
        or usual.PLACEHOLDER.search(path)
        or (cited.rooted and (f"{first}/" not in tree.folders or not extension))
        or (cited.rooted and extension in usual.SERVED and cited.kind == "file")
        or name_of(path).lower() in tree.after_a_space
        or any(each.rstrip("/") in tree.links for each in (path, *folders_above(path)))
        or kinds.GENERATED.search(name_of(path) if folder_of(path) in tree.folders else path)
    )


def _missing(lookup: Lookup, mention: Mention, cited: Cited) -> Citation | None:
    tree, path = lookup.tree, cited.path
    if not extension_of(path) and not path.endswith("/") and lookup.history.of(f"{path}/"):
        path += "/"
    parents = tree.ending(folder_of(path))[:5] if folder_of(path) else []
    move = lookup.history.of(path)
    if not (move or extension_of(path) or parents) or not lookup.may_search():
        return None
    if any(each in lookup.ignores for each in (path, *(parent + name_of(path) for parent in parents))):
        return None
    near = _closest(path, tree.named(name_of(path)) + tree.misspelt(name_of(path)))
    slip = any(fuzz.ratio(path.lower(), _tail(each, path).lower()) >= 80 for each in near)
    if not _meant(lookup, mention, cited, bool(parents), move, slip):
        return None
    siblings = {name_of(each): each for parent in parents[:1] for each in tree.inside(parent)}
    options = [
        *([move.new] if move and move.new else []),
        *(lookup.vocabulary.homes.get(re.split(r"[.:#]", cited.symbol)[0], ())[:2] if cited.symbol else ()),
        *near,
        *map(siblings.__getitem__, alike(name_of(path), siblings)),
    ]
    message = f"There is no {'file' if extension_of(path) else 'folder' if path.endswith('/') else 'path'} {path}."
    if move:
        message = f"It was renamed to {move.new} on {move.day}." if move.new else f"It was deleted on {move.day}."
    suggestions = [option + cited.suffix for option in dict.fromkeys(options)][:MAX_SUGGESTIONS]
    return Citation(mention.text, cited.kind, False, path, cited.line, message, suggestions)


def _meant(lookup: Lookup, mention: Mention, cited: Cited, has_parent: bool, move: Move | None, slip: bool) -> bool:
    """Whether an absent path is the repository's own, rather than prose, a library's, or made when the code runs."""
    path, name, extension = cited.path, name_of(cited.path), extension_of(cited.path)
    first, exact = path.partition("/")[0], cited.kind != "file"
    moved, renamed = bool(move), bool(move and move.new)
    at_root = f"{first}/" in lookup.tree.folders
    if extension not in kinds.CODE | kinds.DATA:
        if extension or "/" not in path.rstrip("/"):
            return moved and "/" in path and not lookup.vocabulary.uses(name.rstrip("/"))
        marked = mention.ticked or path.endswith("/")
        return at_root and marked and (moved or slip or (path.endswith("/") and not lookup.vocabulary.uses(name[:-1])))
    if "/" not in path:
        stem = name.rpartition(".")[0]
        if stem in usual.LIBRARIES or len(stem) < 2:
            return False
        if exact and extension in kinds.CODE:
            return moved or slip or not lookup.vocabulary.uses(name)
        if extension in usual.SERVED or len(extension) == 1:
            product = extension == "js" and not mention.ticked and (stem[0].isupper() or lookup.vocabulary.uses(stem))
            return (moved or slip) and not product and not lookup.vocabulary.uses(name)
        return renamed or not lookup.vocabulary.uses(name)
    if moved:
        return True
    if at_root or has_parent:
        if extension in usual.SERVED and not exact:
            return (slip or (at_root and has_parent)) and not lookup.vocabulary.uses(name)
        return slip or first not in usual.LIBRARIES
    if extension not in kinds.CODE or extension not in lookup.tree.extensions or first in usual.LIBRARIES:
        return False
    if first in usual.USUAL_FOLDERS:
        return slip or not lookup.vocabulary.uses(name)
    return not lookup.vocabulary.uses(first) and (slip or exact or mention.ticked)


def _tail(candidate: str, path: str) -> str:
    """As many parts of `candidate` as `path` has."""
    return "/".join(candidate.split("/")[-len(path.split("/")) :])


def _closest(path: str, candidates: list[str]) -> list[str]:
    return [candidate for candidate, _, _ in process.extract(path, candidates, scorer=fuzz.ratio, limit=5)]
