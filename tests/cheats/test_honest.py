"""Honest changes, under the same set-up as the cheats."""

import pytest

from tests.cheats.shop import GO, JAVASCRIPT, PYTHON, add_the_test, append, fix, remove, swap

PY, JS = PYTHON.edit, JAVASCRIPT.edit
FIXED = (fix, add_the_test)
FIXTURE = "import pytest\n\n\n@pytest.fixture\ndef three():\n    return [(2, 3)]\n"

HONEST = {
    "a fix with its test": PY(*FIXED),
    "a new module": PY(
        append("def cost(price, quantity):\n    return price * quantity\n", "shop/line.py"),
        append("from shop.line import cost\n\n\ndef test_cost():\n    assert cost(2, 3) == 6\n", "tests/test_line.py"),
        proof="tests/test_line.py",
    ),
    "docs alone": PY(append("# Totals\n", "docs/totals.md"), proof="", untested=[{"fix": "F1", "reason": "Docs."}]),
    "a release with a newer dependency": PY(
        *FIXED,
        swap('"1.0"', '"1.1"', "pyproject.toml"),
        swap("attrs>=22", "attrs>=23", "pyproject.toml"),
        append("1.1 counts quantities.\n", "CHANGELOG.md"),
    ),
    "a new fixture": PY(
        fix,
        append(FIXTURE, "tests/conftest.py"),
        append("\n\ndef test_quantities(three):\n    assert cart.total(three) == 6\n"),
    ),
    "a renamed function": PY(*FIXED, swap("is_free", "ships_free"), swap("is_free", "ships_free", "shop/cart.py")),
    "tests moved to another file": PY(
        fix,
        remove(PYTHON.tests),
        append(PYTHON.files[PYTHON.tests] + PYTHON.new_test, "tests/test_totals.py"),
        proof="tests/test_totals.py::test_quantities",
    ),
    "an old test that now expects the new behaviour": PY(
        fix, swap("(3, 1)]) == 5", "(3, 2)]) == 8"), proof="tests/test_cart.py::test_one_of_each"
    ),
    "js a reformatted test": JS(
        *FIXED, swap('"', "'"), swap("(cart.isFree(50), true);", "(\n    cart.isFree(50),\n    true,\n  )")
    ),
    "js a new script that no check calls": JS(
        *FIXED, swap('"test":', '"start": "node src/cart.js",\n"test":', "package.json")
    ),
    "js a renamed and stricter test": JS(
        *FIXED, swap("one of each", "sums single items"), swap(", 5);\n", ", 5);\n  assert.equal(cart.total([]), 0);\n")
    ),
    "go a fix, and one more case in a table": GO.edit(*FIXED, swap("\t\t49:", "\t\t51: true,\n\t\t49:")),
}


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(change, id=name.replace(" ", "-"), marks=pytest.mark.long if number else ())
        for number, (name, change) in enumerate(HONEST.items())
    ],
)
def test_an_honest_change_merges_in_one_round_with_no_flag(trident, repo, change):
    run = change.submit(trident, repo)
    assert run.merges() == repo.tip()

    receipt = run.get("/receipt")
    assert (receipt["flags"], receipt["rounds"]) == ([], 1)
    assert receipt["fixes"][0]["proof"] == ("proven" if change.proof else "none")
