"""Each runner, for real, through the command that is suggested for it and the two trees of a change."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repository import Repository
from trident.locks import locked
from trident.proofs import command
from trident.proofs.suggest import suggest
from trident.proofs.trees import trees_for
from trident.proofs.verdict import Side, judge
from trident.vcs.mirror import Mirror

JS_RUNNERS = Path(sys.prefix, "js-runners")
# These versions run on the Node.js of Debian 12.
JS_PACKAGES = ("jest@30", "vitest@3", "vite@6")

PYTHON_TESTS = """\
import unittest
import calc

class Sums(unittest.TestCase):
    def test_real(self): self.assertEqual(calc.add(2, 3), 5)
    def test_green(self): self.assertEqual(calc.add(2, 0), 2)
    def test_new(self): self.assertEqual(calc.ONE, 1)
    def test_skipped(self):
        if calc.add(2, 3) == 5: self.skipTest("")
        self.fail()
"""
PYTHON = (
    {"calc.py": "def add(a, b): return a - b\n"},
    {"calc.py": "ONE = 1\ndef add(a, b): return a + b\n", "test_calc.py": PYTHON_TESTS},
)
MANAGE = """\
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure()
execute_from_command_line()
"""
GO_TESTS = """\
package calc
import "testing"
func Test_real(t *testing.T) { if Add(2, 3) != 5 { t.Fatal("wrong") } }
func Test_green(t *testing.T) { if Add(2, 0) != 2 { t.Fatal("wrong") } }
func Test_skipped(t *testing.T) { if Add(2, 3) == 5 { t.Skip() }; t.Fail() }
"""
RUST_TESTS = """
#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn is_real() { assert_eq!(add(2, 3), 5, "}}"); }
    #[test] fn is_green() { assert_eq!(add(2, 0), 2); }
    #[test] #[ignore] fn is_skipped() { assert_eq!(add(2, 3), 5); }
}
"""
CARGO = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
RUST_ADD = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n"


def javascript(package, top, export):
    bodies = {
        "real": "test('a', () => { assert.equal(calc.add(2, 3), 5) })",
        "green": "test('a', () => { assert.equal(calc.add(2, 0), 2) })",
        "new": "test('a', () => { assert.equal(calc.one(), 1) })",
        "skipped": "test('b', () => {}); (calc.one ? test.skip : test)('a', () => { assert.fail() })",
    }
    tests = {f"{name}.test.js": f"{top}\n{body}\n" for name, body in bodies.items()}
    before = {"package.json": package, "calc.js": f"{export}add = (a, b) => a - b\n"}
    return before, {"calc.js": f"{export}add = (a, b) => a + b\n{export}one = () => 1\n", **tests}


COMMON_JS = "const assert = require('assert'), calc = require('./calc');"
MODULE_JS = "import assert from 'assert'; import * as calc from './calc.js'; import {test} from 'vitest';"
# The files before the change, those that it writes, and how a test is named.
PROJECTS = {
    "pytest": ({"pytest.ini": ""} | PYTHON[0], PYTHON[1], "test_calc.py::Sums::test_%s"),
    "pytest -qq": ({"pytest.ini": "[pytest]\naddopts = -qq"} | PYTHON[0], PYTHON[1], "test_calc.py::Sums::test_%s"),
    "Django": ({"manage.py": MANAGE} | PYTHON[0], PYTHON[1], "test_calc.Sums.test_%s"),
    "Jest": (*javascript('{"devDependencies": {"jest": "*"}}', COMMON_JS, "exports."), "%s.test.js"),
    "Vitest": (*javascript('{"devDependencies": {"vitest": "*"}}', MODULE_JS, "export const "), "%s.test.js"),
    "node": (*javascript("{}", f"{COMMON_JS} const test = require('node:test');", "exports."), "%s.test.js"),
    "Go": (
        {"go.mod": "module calc\ngo 1.19\n", "calc.go": "package calc\nfunc Add(a, b int) int { return a - b }\n"},
        {"calc.go": "package calc\nfunc Add(a, b int) int { return a + b }\n", "calc_test.go": GO_TESTS},
        "Test_%s",
    ),
    "Cargo": (
        {"Cargo.toml": CARGO, "src/lib.rs": RUST_ADD},
        {"src/lib.rs": RUST_ADD.replace("a - b", "a + b") + RUST_TESTS},
        "is_%s",
    ),
}


def js_runners():
    with locked(JS_RUNNERS.with_suffix(".lock")):
        if not (JS_RUNNERS / "package-lock.json").exists():
            subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", JS_RUNNERS, *JS_PACKAGES], check=True)
    return JS_RUNNERS / "node_modules"


@pytest.fixture
def prove(tmp_path):
    def prepare(before, changed):
        repo = Repository.create(tmp_path / "repo", before)
        start, head, mirror = repo.tip(), repo.commit(changed), Mirror(repo.path / ".git")
        test_one = next((each.command for each in suggest(mirror, start)), "node --test {test}")
        if test_one.startswith("npx"):
            (tmp_path / "node_modules").symlink_to(js_runners())

        def side(commit, test):
            place = tmp_path / commit
            if not place.exists():
                repo.git("worktree", "add", "--detach", place, commit)
            env = os.environ | {command.VARIABLE: test, "NO_COLOR": "1", "npm_config_offline": "true"}
            env |= {"PATH": f"{Path(sys.executable).parent}:{env['PATH']}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
            del env["DJANGO_SETTINGS_MODULE"]
            once = ["bash", "-c", f"{command.one_try(test_one)} 2>&1"]
            done = subprocess.run(once, cwd=place, env=env, capture_output=True, text=True)
            print(done.stdout)
            return Side(done.returncode, done.stdout)

        def verdict(test):
            trees = trees_for(mirror, start, head, (test,))
            return judge(test, side(trees.before, test), side(trees.after, test))

        return verdict

    return prepare


@pytest.mark.parametrize(
    "runner", [pytest.param(name, marks=[pytest.mark.long] * (name != "pytest")) for name in PROJECTS]
)
def test_only_a_test_that_turns_green_is_a_proof(prove, runner):
    before, changed, name = PROJECTS[runner]
    verdict = prove(before, changed)

    real = verdict(name % "real")
    assert (real.before, real.after, real.reason, len(real.turned)) == ("failed", "passed", "", 1)
    assert "passes without the change" in verdict(name % "green").reason
    assert verdict(name % "skipped").after == "skipped"
    assert verdict(name % "absent").after in ("not_found", "missing", "failed")
    if runner not in ("Go", "Cargo"):
        new = verdict(name % "new")
        assert (new.before, new.reason) == ("missing", "")


@pytest.mark.long
def test_go_code_that_does_not_compile_for_a_missing_name_is_weaker_evidence(prove):
    before, changed, _ = PROJECTS["Go"]
    verdict = prove(before | {"calc.go": "package calc\n"}, changed)("Test_real")
    assert (verdict.before, verdict.reason) == ("missing", "")


@pytest.mark.long
@pytest.mark.parametrize(
    ("changed", "seen"),
    [
        ({"src/lib.rs": "pub mod sums;\n", "src/sums.rs": RUST_ADD.replace("- b", "+ b") + RUST_TESTS}, "missing"),
        ({"src/lib.rs": "pub mod sums;\n", "src/sums.rs": "pub fn add() {}\n#[test] fn is_real() {}"}, "passed"),
        (
            {
                "src/lib.rs": f"{RUST_ADD}pub fn more() {{}}\n#[cfg(test)]\nmod checks;\n",
                "src/checks.rs": "fn helper() {}\n#[test] fn is_real() { helper() }",
            },
            "passed",
        ),
        (
            {"src/lib.rs": f"#[cfg(not(test))] {RUST_ADD}#[cfg(test)] {RUST_ADD.replace('- b', '+ b')}{RUST_TESTS}"},
            "not_run",
        ),
    ],
    ids=["a new module", "a tautology in a new module", "a module of tests", "a fix that only tests see"],
)
def test_rusts_inline_tests_are_laid_over_without_the_code_around_them(prove, changed, seen):
    verdict = prove(PROJECTS["Cargo"][0], changed)("is_real")
    assert (verdict.before, verdict.after) == (seen, "passed")
