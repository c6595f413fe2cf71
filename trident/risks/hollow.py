"""Tests that can pass, and even prove a fix, while saying nothing about what the product does."""

import re
from collections.abc import Iterator

from trident.risks.diff import Diff
from trident.risks.expectations import EXISTS, is_tautology
from trident.risks.flag import Place, place
from trident.risks.new_names import idle_names
from trident.risks.suites import Expectation, Suite, Suites, Test, lines_of_tests

# These read a line as `Source.code` gives it.
EXIT = re.compile(r"\b(?:(?:sys|os|process|pytest) (?:\.|: :) _?[eE]xit|SystemExit) \( (?:0 )?\)|^exit(?: 0)?$")
PATCH = re.compile(
    r"(?!module |exports |process |global|window )\w+(?: \. \w+){1,4} = (?:lambda\b|function\b|.{0,80}=>|(\w+)$)"
)
READ = re.compile(r"\b(?:open|read_text|read_bytes|readFile|readFileSync|ReadFile|read_to_string|include_str)\b")
RUNS = re.compile(r"\b(?:exec|eval) \(")
OWN_SOURCE = re.compile(r"\bgetsource(?:lines)? \(")
ACTS = re.compile(
    r"\b(?!(?i:assert|expect)|to[A-Z]|require|import|hasattr|callable|\w*[eE]qual|ok\b|if\b)\w+ (?:! )?[(<]"
)
AWARE = re.compile(
    r"PYTEST_CURRENT_TEST|PYTEST_VERSION|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|cfg!\(test\)|testing\.Testing\(\)"
    r"""|["'](?:pytest|unittest)["'] (?:not )?in sys\.|Lookup\("test\.v"\)"""
)


def hollow(diff: Diff, suites: Suites) -> Iterator[Place]:
    changed = {file.name for file in diff if file.is_product}
    yield from idle_names(diff, suites)
    for file, old, new in suites:
        for test in new.tests:
            if test.name not in old.names and not test.is_group and _asserts_nothing(new, test):
                yield place(file.path, test.line, f"Asserts nothing about behaviour: {test.name}")
        of_a_script = [] if new.tests else [each for each in new.expectations if each.is_assertion]
        if of_a_script and of_a_script[0].line in file.new.changed and _are_tautologies(of_a_script):
            yield place(file.path, of_a_script[0].line, "Asserts nothing about behaviour")
        defined = set(re.findall(r"^(?:def|function) (\w+)", file.new.text, re.MULTILINE))
        for line in sorted(file.new.changed.keys() & new.code.keys()):
            code, at_the_top = new.code[line], not new.source.indent(line)
            named = {word.strip('"').rpartition("/")[2] for word in new.source.words[line] if word[0] == '"'}
            if OWN_SOURCE.search(code) or (READ.search(code) and (named & changed) and not RUNS.search(code)):
                yield place(file.path, line, "Reads source code as text")
            elif EXIT.search(code) and _ends_the_runner(new, line):
                yield place(file.path, line, "Ends the test runner with success")
            elif at_the_top and (found := PATCH.match(code)) and found[1] in (None, *defined):
                yield place(file.path, line, "Replaces a function for every test")
    for file in diff:
        if file.is_product and not AWARE.search(file.old.text):
            of_tests = lines_of_tests(file.new)
            lines = (line for line, _ in file.added(AWARE) if line not in of_tests)
            yield from (place(file.path, line, "Product code asks whether it is being tested") for line in lines)


def _ends_the_runner(suite: Suite, line: int) -> bool:
    """Python's runners catch an exit inside a test. A script may end with one, once it has made its assertions."""
    code, language = suite.code[line], suite.side.language
    if "_exit" in code or "pytest" in code:
        return True
    if language == "go":
        return "m . Run" not in " ".join(suite.code.values())
    if suite.source.indent(line):
        return language != "python" and bool(suite.test_at(line))
    return bool(suite.tests) or line != next(reversed(suite.code)) or not (suite.expectations or language == "shell")


def _are_tautologies(assertions: list[Expectation]) -> bool:
    return all(is_tautology(each.words) and not _is_failure(each.words) for each in assertions)


def _asserts_nothing(suite: Suite, test: Test) -> bool:
    """A test with no assertion is fair if it calls something, which might crash."""
    assertions = [each for each in test.expectations if each.is_assertion]
    if assertions and _are_tautologies(assertions):
        return True
    lines = range(test.line + 1, test.last_line + 1)
    body = [suite.code[line] for line in lines if line in suite.code]
    if not body or any(map(ACTS.search, body)):
        return False
    return all(EXISTS.search(" ".join(each.words)) for each in assertions) and not _takes_fixtures(suite, test)


def _is_failure(words: tuple[str, ...]) -> bool:
    """It marks a line that must not be reached, or one that must."""
    return "fail" in words or "False" in words or "false" in words or words[-2][0] == '"'


def _takes_fixtures(suite: Suite, test: Test) -> bool:
    """They may be what calls the product."""
    return suite.side.language == "python" and not re.search(r"\( (?:self )?\)", suite.code[test.line])
