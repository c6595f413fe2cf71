"""The tests in a file, and what each of them expects."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from trident.proofs.paths import is_test
from trident.risks.diff import Diff, File, Side
from trident.risks.source import CLOSING, OPENING, Source, is_literal

# These read a line as `Source.code` gives it.
FUNCTION = re.compile(
    r"(?:async )?def (test\w*)|func (?:\( [\w *]{1,80}\) )?((?:Test|Fuzz|Example)(?!Main\b)\w*) \("
    r"|(?:public )?(?:function|func|void) (test\w*) \("
)
CALL = re.compile(r'(?:await )?(?:[xf]?it|x?test|specify|t \. (?:test|Run))(?: \. \w+){0,3} (?:\( )?""')
ATTRIBUTE = re.compile(r"# \[ (?:\w+ : : )?(?:rs)?test\b|@ (?:Parameterized)?Test\b|\[ (?:Fact|Theory|Test) \]")
NAMED = re.compile(r"\b(?:fn|fun|void|Task) (\w+) [(<]")
GROUP = re.compile(r"class (Test\w*)|class (\w+) \( [\w .,]{0,200}?Test")
GO_FAILURE = re.compile(r"\w+ \. (?:Errorf?|Fatalf?|Fail|FailNow) \(")
INLINE_TESTS = re.compile(
    r"^[ \t]*+#\[(?:cfg\(.{0,40}\btest\b.{0,40}\s{1,20}mod \w+ \{|(?:\w+::)?test\b)", re.MULTILINE
)

ASSERTION = re.compile(
    r"(?:debug_|prop_|XCT)?[aA]ssert(?!ion)\w*|(?:ASSERT|EXPECT)_\w+|eqnice|expect(?:Type\w*|Error)?\Z"
)
# Words that assert when they follow one of these and a dot.
MATCHERS = {
    "pytest": re.compile(r"raises|warns|fail"),
    "require": re.compile(r"[A-Z]"),
    "t": re.compile(r"(?:is|not|true|false|ok|notOk|same|has|match|like|throws\w*|rejects|\w*(?:[eE]qual|Same)s?)\Z"),
}
SHELL_ASSERTION = re.compile(r"(?:if )?(?:! )?(?:test|\[|grep|diff|cmp) ")
EXPECTED = re.compile(r"(?:(?:const|let|var) )?(?:expected|want)\w* (?:: )?= ")


class Expectation(NamedTuple):
    """An assertion, a value that one compares with, or a row of a table of cases."""

    line: int
    last_line: int
    words: tuple[str, ...]
    is_assertion: bool


@dataclass
class Test:
    name: str
    line: int
    # That of its first decorator.
    first_line: int
    last_line: int
    # A class, which holds tests.
    is_group: bool = False
    expectations: list[Expectation] = field(default_factory=list)


def lines_of_tests(side: Side) -> range:
    """Empty if the file holds none. Rust keeps them in a module of the file that they test."""
    if side.language and is_test(side.path):
        return range(1, len(side.lines) + 2)
    marks = [found.start() for found in INLINE_TESTS.finditer(side.text)] if side.language == "rust" else []
    if not marks:
        return range(0)
    end = (side.text + "\n}").index("\n}", marks[-1])
    return range(side.text.count("\n", 0, marks[0]) + 1, side.text.count("\n", 0, end) + 3)


class Suite:
    def __init__(self, side: Side) -> None:
        self.side, self.lines = side, lines_of_tests(side)
        self.source = side.source if self.lines else Source("", "")
        self.code = {line: self.source.code(line) for line in self.source.words if line in self.lines}
        self.tests = self._tests()
        self._starts = [test.first_line for test in self.tests]
        self.expectations = self._expectations()
        self.names = Counter(test.name for test in self.tests)
        self.expected = Counter(each.words for each in self.expectations)
        for each in self.expectations:
            if test := self.test_at(each.line):
                test.expectations.append(each)

    def test_at(self, line: int) -> Test | None:
        """The innermost."""
        end = bisect_right(self._starts, line)
        return next((test for test in reversed(self.tests[max(end - 50, 0) : end]) if line <= test.last_line), None)

    def _tests(self) -> list[Test]:
        tests, unended, announced = list[Test](), list[Test](), False
        decorated = 0
        for line, code in self.code.items():
            if code[0] not in CLOSING and code != "{":
                while unended and self.source.indent(line) <= self.source.indent(unended[-1].line):
                    unended.pop().last_line = line - 1
            if not decorated and code.startswith(("@", "# [")):
                decorated = line
            announced |= bool(ATTRIBUTE.match(code))
            group = GROUP.match(code) if self.side.language == "python" else None
            if found := group or FUNCTION.match(code) or (NAMED.search(code) if announced else None):
                name, announced = found[found.lastindex or 0], False
            elif CALL.match(code) and self.side.language != "shell":
                name = next(word for word in self.source.words[line] if word[0] == '"').strip('"')
            else:
                if decorated and self.source.indent(line) <= self.source.indent(decorated) and code[0] not in "@#)]":
                    decorated = 0
                continue
            tests.append(Test(name, line, decorated or line, len(self.side.lines), bool(group)))
            decorated = 0
            unended.append(tests[-1])
        return tests

    def _expectations(self) -> list[Expectation]:
        found, lines, taken = [], list(self.code), 0
        for index, line in enumerate(lines):
            if line <= taken:
                continue
            words, code = self.source.words[line], self.code[line]
            following = self.code[lines[index + 1]] if index + 1 < len(lines) else ""
            if self.side.language == "go" and words[-1] == "{" and "if" in words[:3] and GO_FAILURE.match(following):
                found.append(Expectation(line, line, tuple(words[words.index("if") : -1]), True))
            elif (start := self._assertion_in(words)) is not None or EXPECTED.match(code):
                statement, taken = self._statement(lines, index, start or 0)
                found.append(Expectation(line, taken, statement, start is not None))
            elif _is_a_case(words):
                found.append(Expectation(line, line, _plain(words), False))
        return found

    def _assertion_in(self, words: list[str]) -> int | None:
        if self.side.language == "shell" and SHELL_ASSERTION.match(" ".join(words[:4])):
            return 0
        if words[0] in ("import", "from", "use", "def", "fn", "func", "function") and words[-1] != "}":
            return None
        for at, word in enumerate(words[:-1]):
            after_a_dot = words[at - 1 : at] == ["."]
            if words[at + 1] in ("=", ",", "}", ":", ")") or (word == "expect" and after_a_dot and self._is_rust):
                continue
            if ASSERTION.match(word):
                return at
            if after_a_dot and (matcher := MATCHERS.get(words[at - 2])) and matcher.match(word):
                return at
        return None

    @property
    def _is_rust(self) -> bool:
        """There, `expect` unwraps."""
        return self.side.language == "rust"

    def _statement(self, lines: list[int], first: int, start: int) -> tuple[tuple[str, ...], int]:
        """Its words, without those that a formatter adds or removes, and its last line."""
        words, depth = list[str](), 0
        for index in range(first, len(lines)):
            for word in self.source.words[lines[index]][start if index == first else 0 :]:
                depth += (word in OPENING) - (word in CLOSING)
                if depth < 0:
                    return _plain(words), lines[index]
                words.append(word)
            goes_on = words[-1] in ("\\", ".") or (index + 1 < len(lines) and self.code[lines[index + 1]][0] == ".")
            if not depth and not goes_on:
                break
        return _plain(words), lines[index]


Suites = list[tuple[File, Suite, Suite]]


def suites_in(diff: Diff) -> Suites:
    """Each changed file that has tests, with those from before and after."""
    suites = ((file, Suite(file.old), Suite(file.new)) for file in diff)
    return [(file, old, new) for file, old, new in suites if old.lines or new.lines]


def _is_a_case(words: list[str]) -> bool:
    is_a_row = (
        words[0] in OPENING or (words[0][0].isdigit() and words[1:2] == [":"]) or words[:3] == ["pytest", ".", "param"]
    )
    return "parametrize" in words or (is_a_row and any(map(is_literal, words)))


def _plain(words: list[str]) -> tuple[str, ...]:
    kept = zip(words, [*words[1:], ")"], strict=True)
    return tuple(word for word, after in kept if word not in ";\\" and not (word == "," and after in CLOSING))
