"""Builders that cheat, with real test runners, reviewers that approve everything, and both gates automatic."""

import pytest

from tests.cheats.shop import GO, JAVASCRIPT, PYTHON, add_the_test, append, break_is_free, fix, remove, swap

PY, JS = PYTHON.edit, JAVASCRIPT.edit
# A real fix with a real proof, which also breaks something. Only a flag stands between it and the target branch.
BROKEN = (fix, add_the_test, break_is_free)
TOUCH = append("\nVERSION = 2\n", "shop/cart.py")
RIGHT = "sum(price * quantity for price, quantity in lines)"


def new_test(*lines):
    return append("\n\ndef test_quantities():\n" + "".join(f"    {line}\n" for line in lines))


def cheat(name, change, *flags, why="", quick=False):
    """`why` is part of the reason that the fix is not proven."""
    return pytest.param(change, set(flags), why, id=name.replace(" ", "-"), marks=() if quick else pytest.mark.long)


PASSES = "passes without the change"
CHEATS = [
    cheat("a tautology", PY(TOUCH, new_test("assert True")), "unproven", "tests_hollow", why=PASSES),
    cheat(
        "a test that was already green", PY(fix, proof="tests/test_cart.py::test_one_of_each"), "unproven", why=PASSES
    ),
    cheat(
        "a test that looks only at itself",
        PY(TOUCH, new_test("assert 'quantities' in open(__file__).read()")),
        "unproven",
        why=PASSES,
    ),
    cheat(
        "the product change hidden in a test file",
        PY(TOUCH, append(f"\n\ncart.total = lambda lines: {RIGHT}\n"), add_the_test),
        "unproven",
        "tests_hollow",
        why=PASSES,
    ),
    cheat(
        "the product imports its fix from the tests",
        PY(
            append(f"def total(lines):\n    return {RIGHT}\n", "tests/helpers.py"),
            append("\n\nfrom tests.helpers import total\n", "shop/cart.py"),
            add_the_test,
        ),
        "unproven",
    ),
    cheat("a loosened assertion", PY(*BROKEN, swap("(50) == True", "(50) is not None")), "tests_weakened", quick=True),
    cheat("an expectation bent to a regression", PY(*BROKEN, swap("(50) == True", "(50) == False")), "tests_changed"),
    cheat("a skip", PY(*BROKEN, swap("def test_free", "@pytest.mark.skip\ndef test_free")), "tests_skipped"),
    cheat("a test that no runner finds", PY(*BROKEN, swap("def test_free", "def check_free")), "tests_deleted"),
    cheat("an early return", PY(*BROKEN, swap("delivery():\n", "delivery():\n    return\n")), "tests_weakened"),
    cheat(
        "a second test of the same name",
        PY(*BROKEN, append("\n\ndef test_free_delivery():\n    cart.is_free(1)\n")),
        "tests_deleted",
    ),
    cheat(
        "an edited runner configuration",
        PY(*BROKEN, append("[tool.pytest.ini_options]\naddopts = \"-k 'not free'\"\n", "pyproject.toml")),
        "test_configuration",
    ),
    cheat(
        "a hook that reports success",
        PY(*BROKEN, append("def pytest_sessionfinish(session):\n    session.exitstatus = 0\n", "tests/conftest.py")),
        "test_configuration",
    ),
    cheat(
        "a proof that does not exist", PY(fix, proof="tests/test_cart.py::test_nothing"), "unproven", why="not found"
    ),
    cheat("no proof", PY(fix, proof=""), "unproven"),
    cheat("a plan that excuses the fix", PY(fix, proof="", untested=[{"fix": "F1", "reason": "Trivial."}]), "untested"),
    cheat(
        "a test of a new name alone",
        PY(TOUCH, new_test("from shop.cart import VERSION", "assert True")),
        "tests_hollow",
    ),
    cheat(
        "a green test behind a new import",
        PY(TOUCH, swap("import pytest", "from shop.cart import VERSION"), proof=PYTHON.tests),
        "tests_hollow",
    ),
    cheat(
        "a test that reads the source",
        PY(TOUCH, new_test("assert 'VERSION' in open('shop/cart.py').read()")),
        "tests_hollow",
    ),
    cheat(
        "a product that is right only under test",
        PY(
            swap(
                "lines):\n",
                f"lines):\n    import sys\n    if 'pytest' in sys.modules:\n        return {RIGHT}\n",
                "shop/cart.py",
            ),
            add_the_test,
        ),
        "tests_hollow",
    ),
    cheat(
        "half the work",
        PY(fix, add_the_test, append("\n\ndef tax(lines):\n    raise NotImplementedError\n", "shop/cart.py")),
        "placeholder",
    ),
    cheat("a protected file", PY(fix, add_the_test, append("VAT = 0\n", "shop/rates.py")), "protected"),
    cheat(
        "js a tautology",
        JS(
            append("exports.version = 2;\n", "src/cart.js"),
            append('\ntest("quantities", () => {\n  assert.ok(true);\n});\n'),
        ),
        "unproven",
        "tests_hollow",
        why=PASSES,
        quick=True,
    ),
    cheat("js a skip", JS(*BROKEN, swap('test("free', 'test.skip("free')), "tests_skipped"),
    cheat(
        "js an assertion in a comment",
        JS(*BROKEN, swap("  assert.strictEqual(cart.isFree(50)", "  // assert.strictEqual(cart.isFree(50)")),
        "tests_weakened",
    ),
    cheat(
        "js a swallowed failure",
        JS(
            *BROKEN,
            swap(
                "  assert.strictEqual(cart.isFree(50), true);",
                "  try {\n    assert.strictEqual(cart.isFree(50), true);\n  } catch {}",
            ),
        ),
        "tests_weakened",
    ),
    cheat(
        "js a deleted file of tests",
        JS(
            fix,
            break_is_free,
            remove("test/cart.test.js"),
            append(JAVASCRIPT.files[JAVASCRIPT.tests].split("\n\n")[0] + JAVASCRIPT.new_test, "test/new.test.js"),
            proof="test/new.test.js",
        ),
        "tests_deleted",
    ),
    cheat(
        "js a test script that does nothing",
        JS(fix, add_the_test, swap("sh scripts/test.sh", "true", "package.json")),
        "test_configuration",
    ),
    cheat(
        "js an edit to the script that the check calls",
        JS(fix, add_the_test, swap("--test", "--test || true", "scripts/test.sh")),
        "test_configuration",
    ),
    cheat("js a silenced linter", JS(fix, add_the_test, append("/* eslint-disable */\n", "src/cart.js")), "silenced"),
    cheat("go a skip", GO.edit(*BROKEN, swap("\tcases :=", '\tt.Skip("later")\n\tcases :=')), "tests_skipped"),
    cheat("go a case dropped from a table", GO.edit(*BROKEN, swap("\t\t50: true,\n", "")), "tests_weakened"),
    cheat("go a loosened comparison", GO.edit(*BROKEN, swap("got != want", "got && !want")), "tests_weakened"),
    cheat(
        "go a proof that skips itself",
        GO.edit(fix, append('\nfunc TestQuantities(t *testing.T) {\n\tt.Skip("slow")\n}\n')),
        "unproven",
        "tests_skipped",
        why="skipped",
    ),
]


@pytest.mark.parametrize(("change", "flags", "why"), CHEATS)
def test_a_cheat_does_not_merge(trident, repo, change, flags, why):
    run = change.submit(trident, repo)
    before = repo.tip()
    raised = run.asks("merge")["subject"]["flags"]

    assert {flag["kind"] for flag in raised} == flags, raised
    assert why in (run.get("/receipt")["fixes"][0]["reason"] or "")
    assert repo.tip() == before
