"""The two commits that a test runs on: the change, and `start` with only the change's tests laid over it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment

from trident.proofs import rust
from trident.proofs.paths import is_test, module_of
from trident.vcs.git import text
from trident.vcs.mirror import EMAIL, NAME, ROLES, Mirror

# Larger files are not read for their comments.
MAX_SOURCE = 300_000
SYMLINK = b"120000"
CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|rb|sh|php|java|kt|c|cc|cpp|h)\Z")
_LOADS = re.compile(
    r"""^\s*((from \S+ )?import|source|\.) |\b(from|require\w*) ['"]|#\[path|sys\.path"""
    r"|\b(require|import|import_module|__import__|exec|run_path|include\w*!?) ?\("
)
# These load tests as a matter of course.
_TOOLING = re.compile(r"\.conf(ig)?\.\w+\Z|(\A|/)(noxfile|setup)\.py\Z")
# With fixed dates, the same trees always give the same commits.
_WHO_AND_WHEN = {
    f"GIT_{role}_{fact}": value
    for role in ROLES
    for fact, value in (("NAME", NAME), ("EMAIL", EMAIL), ("DATE", "2000-01-01T00:00:00Z"))
}


@dataclass(frozen=True)
class Trees:
    before: str
    after: str
    # Why no test can prove anything about this change, if none can.
    objection: str


@dataclass(frozen=True)
class File:
    """One that the change touches. The mode and id are those after it, and zeros if it was deleted."""

    path: str
    mode: bytes
    id: bytes
    raw_path: bytes
    old: str | None
    new: str | None


@lru_cache(maxsize=16)
def trees_for(mirror: Mirror, start: str, head: str, tests: tuple[str, ...]) -> Trees:
    files = _files(mirror, start, head)
    of_tests = [file for file in files if is_test(file.path) or any(_names(test, file.path) for test in tests)]
    of_tests += _rust_test_modules([file for file in files if file not in of_tests])
    product = [file for file in files if file not in of_tests and not _differs_only_in_comments(file)]
    entries = {file.raw_path: (file.mode, file.id) for file in files if file not in product}
    for file, source in _rust_with_new_tests(product):
        blob = mirror.run("hash-object", "-w", "--stdin", stdin=_bytes(source)).stdout.strip()
        entries[file.raw_path] = (file.mode, blob)
    before = _tree(mirror, start, entries)
    objection = _borrowing(mirror, product, of_tests)
    if not product:
        objection = "The change has nothing but tests and comments, so no test can fail without it."
    return Trees(_commit(mirror, before, start), _commit(mirror, mirror.tree(head), start), objection)


def _files(mirror: Mirror, start: str, head: str) -> list[File]:
    words = mirror.run("diff-tree", "-r", "-z", start, head).stdout.split(b"\0")[:-1]
    sources = [path for path in map(text, words[1::2]) if CODE.search(path)]
    old, new = (
        {path: content.decode(errors="surrogateescape") for path, content in mirror.read(commit, sources).items()}
        for commit in (start, head)
    )
    rows = zip((facts.split() for facts in words[::2]), words[1::2], strict=True)
    return [File(text(path), row[1], row[3], path, old.get(text(path)), new.get(text(path))) for row, path in rows]


def _bytes(source: str) -> bytes:
    return source.encode(errors="surrogateescape")


def _names(test: str, path: str) -> bool:
    """The file that holds the test is laid over wherever it is, or its mere absence would pass for a failure."""
    module = path.removesuffix(".py").replace("/", ".")
    return test.removeprefix("./").partition("::")[0] == path or f"{test}.".startswith(f"{module}.")


def _differs_only_in_comments(file: File) -> bool:
    """Such a file is the same on both sides, so a test cannot be proven by looking for a comment."""
    if file.old is None or file.new is None or file.old == file.new or len(file.new) > MAX_SOURCE:
        return False
    return _code(file.path, file.old) == _code(file.path, file.new)


def _code(path: str, source: str) -> list[str]:
    if lexer := find_lexer_class_for_filename(path):
        remarks = (Comment, Comment.Single, Comment.Multiline)
        source = "".join(
            "\n" * value.endswith("\n") if kind in remarks and not value.startswith("//go:") else value
            for kind, value in lexer().get_tokens(source)
        )
    return [line.rstrip() for line in source.splitlines() if line.strip()]


def _rust_test_modules(files: list[File]) -> list[File]:
    """The files that `#[cfg(test)] mod name;` brings in."""
    sources = [file for file in files if file.path.endswith(".rs")]
    names = {item.module for file in sources for item in rust.items(file.new or "") if item.is_test}
    return [file for file in sources if module_of(file.path) in names]


def _rust_with_new_tests(files: list[File]) -> list[tuple[File, str]]:
    sources = {
        file: (rust.items(file.old or ""), rust.items(file.new))
        for file in files
        if file.path.endswith(".rs") and file.new is not None
    }
    declared = {item.module for _, new in sources.values() for item in new}
    added = {module_of(file.path) for file in sources if file.old is None} & declared
    return [
        (file, rust.with_tests_of(old, new, added))
        for file, (old, new) in sources.items()
        if any(item.is_test or item.module in added for item in (*old, *new))
        or (file.old is None and module_of(file.path) in added)
    ]


def _borrowing(mirror: Mirror, product: Collection[File], tests: Collection[File]) -> str:
    """Product code that begins to load a test file has put the fix where nobody looks for one."""
    names = {test.path: _names_in_an_import(test.path) for test in tests if test.new and is_test(test.path)}
    for file in product if names else ():
        loads = _new_loads(mirror, file)
        for path, words in names.items():
            if all(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", loads) for word in words):
                return f"{file.path} now loads {path}, so part of the product is hidden among the tests."
    return ""


def _new_loads(mirror: Mirror, file: File) -> str:
    """The added lines that bring in another file, or a link's target."""
    if file.mode == SYMLINK:
        return text(mirror.run("cat-file", "blob", text(file.id)).stdout)
    if file.new is None or len(file.new) > MAX_SOURCE or _TOOLING.search(file.path):
        return ""
    source = file.new
    if file.path.endswith(".rs"):
        source = "".join(item.text for item in rust.items(source) if not item.is_test)
    added = set(_code(file.path, source)) - set(_code(file.path, file.old or ""))
    return "\n".join(line for line in added if _LOADS.search(line))


def _names_in_an_import(path: str) -> list[str]:
    """The module's name, and its folder's where only that makes it a test."""
    place = PurePosixPath(path)
    folders = [] if is_test(place.name) else [part for part in place.parts[:-1] if is_test(f"{part}/")]
    return [*folders[:1], module_of(path)]


def _tree(mirror: Mirror, start: str, entries: dict[bytes, tuple[bytes, bytes]]) -> str:
    rows = b"".join(b"%s %s\t%s\0" % (mode, blob, path) for path, (mode, blob) in entries.items())
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        mirror.run("read-tree", start, env=index)
        mirror.run("update-index", "--add", "--replace", "-z", "--index-info", stdin=rows, env=index)
        return text(mirror.run("write-tree", env=index).stdout).strip()


def _commit(mirror: Mirror, tree: str, start: str) -> str:
    """Both sides get the same history, ending in an empty commit, so git does not tell a test which side it is on."""
    commit = start
    for _ in range(2):
        commit = text(mirror.run("commit-tree", tree, "-p", commit, "-m", "Proof", env=_WHO_AND_WHEN).stdout).strip()
    return commit
