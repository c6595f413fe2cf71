"""Which files of a repository are tests, and which are documentation, by their paths alone."""

import re
from pathlib import PurePosixPath

_TEST = re.compile(
    # Folders of tests and of what they read.
    r"(\A|/)([Tt]ests?|e2e|testdata|test[-_](data|cases|utils|helpers)|__(tests|mocks|snapshots|fixtures)__"
    r"|[\w.-]+[-_.][Tt]ests|(android|integration)Test)/"
    r"|(\A|/)specs?/.*\.(rb|[cm]?[jt]sx?|lua|cr|php)\Z"
    # Files that a runner finds by name, wherever they are.
    r"|(\A|/)(test[-_][^/]*|tests?\.\w+|conftest\.py|[^/]+[-_.](tests?|spec)\.\w+|[^/]+\.test-d\.ts"
    r"|[^/]+Tests?\.(java|kt|scala|cs|swift|php)|[^/]+\.(snap|bats))\Z"
)
_DOCS = re.compile(
    r"\.(md|markdown|rst|adoc)\Z|(\A|/)(README|CHANGELOG|CHANGES|NEWS|HISTORY|AUTHORS|LICEN[CS]E|NOTICE)(\.txt)?\Z"
    r"|(\A|/)(docs?|documentation)/.*\.(txt|mdx|png|jpe?g|gif|svg|webp)\Z"
)


def is_test(path: str) -> bool:
    """A test, or a helper, fixture or snapshot of one."""
    return bool(_TEST.search(path))


def is_docs(path: str) -> bool:
    return bool(_DOCS.search(path))


def module_of(path: str) -> str:
    """The name by which it is imported."""
    place = PurePosixPath(path)
    return place.parent.name if place.stem in ("mod", "__init__", "index") else place.stem
