"""Tests that are still there, but that a change keeps from running or from failing."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from trident.risks.flag import Place, place
from trident.risks.suites import Suite, Suites, Test

# These read a line as `Source.code` gives it.
SKIP = re.compile(
    r"\b(?:mark|pytest|unittest) \. (?:skip\w*|xfail|importorskip|expectedFailure)\b|^@ (?:skip\w*|expectedFailure)\b"
    r"|\b(?:skipTest|SkipTest|markTestSkipped|GTEST_SKIP)\b|\b__test__ = |^@ (?:Disabled|Ignore)\b"
    r"|\b(?:it|test|describe|suite|t|this|ctx)(?: \. concurrent)? \. (?:skip\w*|todo|fails|failing|fixme|runIf)\b"
    r"|^x(?:it|test|describe) |^(?:await )?(?:t \. )?(?:it|test|describe) \(.*[{,] (?:skip|todo) : (?!false)"
    r"|\b[tb] \. Skip(?:f|Now)? \(|# \[ (?:ignore|should_panic)\b|^#(?: !)? \[ cfg \( (?!test \))"
)
CONDITIONAL = re.compile(
    r"skip_?(?:if|unless) \( (?!True|true)|importorskip|runIf|cfg|should_panic|skip : (?!true)", re.I
)
NAMED_MARK = re.compile(r"(?!pytestmark)(\w+) = (?:pytest \. mark|unittest) \. (?:skip|xfail)")
# Of the marks in one file, or the assertions in one test.
MAX_LOOKED_AT = 200
FOCUS = re.compile(r"\b(?:it|test|describe|suite) \. only\b|^f(?:it|describe) \(|[{,] only : true")
BUILD_TAG = re.compile(r"^//(?:go:build| \+build) ")
WAY_OUT = re.compile(
    r"(?:^|: |\) (?:\{ )?)return(?: None| Ok \( \( \) \))?(?: ;)?(?: \})?$|^except\b|\bcatch [({]|\bsuppress \("
    r"|^if |^for .{0,80} in [\[(] [\])]|\bcatch_unwind\b"
)
STUB = re.compile(
    r"^[\w .]{1,200}= (?:lambda\b|function\b|\([\w ,]{0,80}\) =>)|\b(?:setattr|patch|spyOn|mock \. method) [(.]"
)
HANDLER = re.compile(r"^except\b|\bcatch [({]")
BRANCH = re.compile(r"(?:if|except)\b")


def skipped(suites: Suites) -> Iterator[Place]:
    """A new test may be skipped on a condition, such as the platform."""
    for file, old, new in suites:
        # A mark that is given a name counts where that name is used.
        names = [found[1] for code in new.code.values() if (found := NAMED_MARK.match(code))][:MAX_LOOKED_AT]
        named = re.compile(rf"^@ (?:{'|'.join(names) or '(?!)'})$")
        yield from (
            place(file.path, at, test.name) for at, test in _newly(old, new, named) if test and test.name in old.names
        )
        for line, test in _newly(old, new, SKIP):
            if NAMED_MARK.match(code := new.code[line]):
                continue
            is_old = test.name in old.names if test else not file.is_new and not code.startswith("# [ cfg")
            follows_a_branch = any(BRANCH.match(new.code.get(line - back, "")) for back in (0, 1, 2))
            if is_old or not (follows_a_branch or CONDITIONAL.search(f"{code} {new.code.get(line + 1)}")):
                yield place(file.path, line, test.name if test else "")
        for line, _ in _newly(old, new, FOCUS):
            yield place(file.path, line, "Runs only this test")
        if not any(map(BUILD_TAG.match, file.old.lines)) and not file.is_new:
            yield from (place(file.path, line, "A build constraint") for line, _ in file.added(BUILD_TAG))


def ways_out(suites: Suites) -> Iterator[Place]:
    """Lines that let an old test end well without its old assertions."""
    for file, old, new in suites:
        seen = set[int]()
        for line, test in islice(_newly(old, new, WAY_OUT), MAX_LOOKED_AT):
            if test and test.name in old.names and test.line not in seen and _evades(new, line, test, old):
                seen.add(test.line)
                yield place(file.path, line, f"Can pass without its assertions: {test.name}")


def stubs(suites: Suites) -> Iterator[Place]:
    """Lines that replace the very function whose result an old test asserts."""
    for file, old, new in suites:
        for line, test in _newly(old, new, STUB):
            if test and test.name in old.names:
                words = new.source.words[line]
                named = {word.strip('"').rpartition(".")[2] for word in words if word[0] == '"'}
                named |= {word for word, after in islice(pairwise(words), 9) if after == "="}
                kept = (each.words for each in test.expectations[:MAX_LOOKED_AT] if each.words in old.expected)
                if any(word in named and after == "(" for each in kept for word, after in pairwise(each)):
                    yield place(file.path, line, f"Replaces what {test.name} tests")


def _evades(new: Suite, line: int, test: Test, old: Suite) -> bool:
    code, indent = new.code[line], new.source.indent(line)
    kept = [each.line for each in test.expectations if each.words in old.expected]
    if line in kept and new.side.language == "go":  # There, an assertion is an `if`.
        return False
    opener = next((at for at in range(line - 1, test.line, -1) if _is_within(new, at, indent - 1)), test.line)
    if "return" in code.split():
        is_its_own = opener == test.line or bool(BRANCH.match(new.code[opener]))
        return is_its_own and any(at > line for at in kept)
    if HANDLER.search(code):
        start = next((at for at in range(line - 1, test.line, -1) if _is_within(new, at, indent)), test.line)
        return any(start <= at <= line for at in kept)
    end = next((at for at in range(line + 1, test.last_line + 1) if _is_within(new, at, indent)), test.last_line + 1)
    return any(line <= at < end for at in kept)


def _is_within(suite: Suite, line: int, indent: int) -> bool:
    return line in suite.code and suite.source.indent(line) <= indent


def _newly(old: Suite, new: Suite, pattern: re.Pattern[str]) -> Iterator[tuple[int, Test | None]]:
    """The lines that match, beyond as many as the same test had before."""
    lines = _marks(new, pattern) if new.side.changed else []
    before = Counter(test and test.name for _, test in (_marks(old, pattern) if lines else []))
    for line, test in sorted(lines, key=lambda mark: mark[0] in new.side.changed):
        before[test and test.name] -= 1
        if before[test and test.name] < 0 and line in new.side.changed:
            yield line, test


def _marks(suite: Suite, pattern: re.Pattern[str]) -> list[tuple[int, Test | None]]:
    return [(line, suite.test_at(line)) for line, code in suite.code.items() if pattern.search(code)]
