"""A test that mentions a new name fails without the change, whatever it asserts. So it has to put that name to work."""

import re
from collections.abc import Iterator
from itertools import pairwise

from trident.proofs.paths import module_of
from trident.risks.diff import Diff, File, Side
from trident.risks.expectations import only_sees_a_name
from trident.risks.flag import Place, place
from trident.risks.source import CLOSING, OPENING
from trident.risks.suites import Suite, Suites, Test, lines_of_tests

# These read a line as `Source.code` gives it.
MEMBER = re.compile(r"\b(?:def|fn|func \( [^()]{1,80}\)) (\w+)")
DECLARED = re.compile(
    r"(?:(?:export|default|async|pub|\( \w+ \)) ){0,4}"
    r"(?:def|class|function|func|fn|const|static|let|var|type|struct|enum|trait|(?:module \. )?exports \.) (\w+)"
    r"|(\w+) (?:=|:|\( \) \{)"
)
# An import that binds no name is there for its effects, so it is a use.
IMPORT = re.compile(
    r"(?:from|import|use|source) (?!\"\")|\. \S{2}|(?:const|let|var) (?:\{$|.{1,300}= require \( \"\" \)(?: ;)?$)"
)
DISCARDED = re.compile(r"(?:(?:var|let) )?_ = [\w .:]+(?: ;)?\Z|(?:\} )?(?:el)?if (?:not )?hasattr ")
NAME = re.compile(r"\w+")


def idle_names(diff: Diff, suites: Suites) -> Iterator[Place]:
    """Where the tests import or look for what the change adds, if they do nothing more with any of it."""
    product = [file for file in diff if file.is_product and file.new.changed] if suites else []
    names = {name for file in product for name in _added(file, DECLARED, at_the_top=True)}
    # A property is put to work by merely being read.
    members = {name for file in product for name in _added(file, MEMBER, at_the_top=False)}
    names |= {module_of(file.path) for file in product if file.is_new and file.new.language != "go"}
    idle = []
    for file, _, suite in suites if names else ():
        known = set(names)
        for lines, words, is_idle in _statements(suite):
            said, is_an_import = _names_in(words, suite.test_at(lines[0])), IMPORT.match(suite.code[lines[0]])
            if (said & known and not is_idle) or (said & members and not is_an_import):
                return
            if said & known:
                if any(line in file.new.changed for line in lines):
                    idle.append(place(file.path, lines[0], f"Only sees that {min(said & known)} exists"))
                known |= _bound_by(words) if is_an_import else set()
    yield from idle


def _added(file: File, pattern: re.Pattern[str], *, at_the_top: bool) -> set[str]:
    def declared(side: Side) -> set[str]:
        source, of_tests = side.source, lines_of_tests(side)
        lines = (line for line in side.changed if line not in of_tests and at_the_top != bool(source.indent(line)))
        look = pattern.match if at_the_top else pattern.search
        return {found[found.lastindex or 0] for line in lines if (found := look(source.code(line)))}

    return declared(file.new) - declared(file.old)


def _statements(suite: Suite) -> Iterator[tuple[list[int], list[str], bool]]:
    """The lines and words of each, and whether it does nothing with the names in it."""
    assertions = {each.line: each for each in suite.expectations if each.is_assertion}
    lines, words, depth = list[int](), list[str](), 0
    for line in suite.code:
        lines.append(line)
        words += suite.source.words[line]
        depth += sum((word in OPENING) - (word in CLOSING) for word in suite.source.words[line])
        code, assertion = suite.code[lines[0]], assertions.get(lines[0])
        if (IMPORT.match(code) and depth > 0) or (assertion and line < assertion.last_line):
            continue
        if assertion:
            yield lines, words, only_sees_a_name(assertion.words)
        else:
            yield lines, words, bool(IMPORT.match(code) or DISCARDED.match(code))
        lines, words, depth = [], [], 0


def _names_in(words: list[str], test: Test | None) -> set[str]:
    """A string may be a path or hold code. A sentence and the test's own title only talk."""
    title = f'"{test.name}"' if test else ""
    spoken = (word for word in words if word != title and (" " not in word or "$" in word or "{" in word))
    return set(NAME.findall(" ".join(spoken)))


def _bound_by(words: list[str]) -> set[str]:
    """The other names that an import gives to what it brings in."""
    renamed = {word for before, word in pairwise(words) if before in ("as", ":")}
    return renamed | {word for word, after in pairwise(words) if after in ("=", "from")}
