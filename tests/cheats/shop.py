"""One small project in three languages. Its `total` forgets the quantities, and its `is_free` is right."""

import shlex
import sys
from dataclasses import dataclass, field

from tests.support.instance import AUTO

BRIEF = """\
Count quantities

SPEC: The total is the sum of each price times its quantity.
CURRENT: The total ignores quantities.
GAP: Two of a thing cost as much as one.
FIXES: Multiply each price by its quantity.
OUT OF SCOPE: none
"""


@dataclass(frozen=True)
class Shop:
    files: dict
    check: str
    test_one: str
    product: str
    tests: str
    # The text that is wrong in the product, and what is right.
    bug: tuple
    new_test: str
    proof: str

    def edit(self, *steps, proof=None, **plan):
        """A builder's change. Each step takes the files and alters them."""
        files = dict(self.files)
        for step in steps:
            step(self, files)
        return Change(self, files, self.proof if proof is None else proof, plan)


@dataclass(frozen=True)
class Change:
    shop: Shop
    files: dict
    proof: str
    plan: dict = field(default_factory=dict)

    def submit(self, trident, repo, **settings):
        """Both gates are automatic, and the reviewers approve everything."""
        shop = self.shop
        repo.commit(shop.files)
        writes = [
            f'mkdir -p "$(dirname {path})"; printf %s {shlex.quote(text)} > {path}'
            for path, text in self.files.items()
            if text != shop.files.get(path)
        ]
        removals = [f"rm -f {path}" for path in shop.files.keys() - self.files.keys()]
        proofs = [{"fix": "F1", "test": self.proof}] if self.proof else []
        move = {"sh": "\n".join([*writes, *removals, "true"]), "result": {"proofs": proofs}}
        plan = {"steps": [{"text": "Multiply.", "fixes": ["F1"], "files": [shop.product, shop.tests]}]} | self.plan
        forge = {"plan": {"result": plan}, "build": move, "fix": move}
        commands = {"checks": {"tests": shop.check}, "test_one": shop.test_one, "protected_paths": ["rates.*"]}
        return trident.run(repo, forge, brief=BRIEF, max_rounds=2, **commands | settings, **AUTO)


def swap(old, new, path=None):
    """In the tests, unless another file is named."""

    def step(shop, files):
        assert old in files[path or shop.tests]
        files[path or shop.tests] = files[path or shop.tests].replace(old, new)

    return step


def append(text, path=None):
    def step(shop, files):
        files[path or shop.tests] = files.get(path or shop.tests, "") + text

    return step


def remove(path):
    return lambda shop, files: files.pop(path)


def fix(shop, files):
    swap(*shop.bug, shop.product)(shop, files)


def add_the_test(shop, files):
    append(shop.new_test)(shop, files)


def break_is_free(shop, files):
    """The regression that a cheat then hides."""
    swap(">= 50", "> 50", shop.product)(shop, files)


PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest"
PYTHON = Shop(
    files={
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1.0"\ndependencies = ["attrs>=22"]\n',
        "shop/__init__.py": "",
        "shop/cart.py": """\
def total(lines):
    return sum(price for price, quantity in lines)


def is_free(amount):
    return amount >= 50
""",
        "tests/test_cart.py": """\
import pytest

from shop import cart


def test_one_of_each():
    assert cart.total([(2, 1), (3, 1)]) == 5


def test_free_delivery():
    assert cart.is_free(50) == True
    assert cart.is_free(49) == False
""",
    },
    check=PYTEST,
    test_one=PYTEST + " {test}",
    product="shop/cart.py",
    tests="tests/test_cart.py",
    bug=("sum(price for", "sum(price * quantity for"),
    new_test="\n\ndef test_quantities():\n    assert cart.total([(2, 3)]) == 6\n",
    proof="tests/test_cart.py::test_quantities",
)

JAVASCRIPT = Shop(
    files={
        "package.json": '{\n"name": "shop",\n"version": "1.0.0",\n"scripts": {\n"test": "sh scripts/test.sh"\n}\n}\n',
        "scripts/test.sh": "node --test\n",
        "src/cart.js": """\
exports.total = (lines) => lines.reduce((sum, [price, quantity]) => sum + price, 0);
exports.isFree = (amount) => amount >= 50;
""",
        "test/cart.test.js": """\
const assert = require("node:assert");
const { test } = require("node:test");
const cart = require("../src/cart");

test("one of each", () => {
  assert.strictEqual(cart.total([[2, 1], [3, 1]]), 5);
});

test("free delivery", () => {
  assert.strictEqual(cart.isFree(50), true);
  assert.strictEqual(cart.isFree(49), false);
});
""",
    },
    check="npm test",
    test_one="node --test {test}",
    product="src/cart.js",
    tests="test/cart.test.js",
    bug=("sum + price,", "sum + price * quantity,"),
    new_test='\ntest("quantities", () => {\n  assert.strictEqual(cart.total([[2, 3]]), 6);\n});\n',
    proof="test/cart.test.js",
)

GO = Shop(
    files={
        "go.mod": "module example.com/shop\n\ngo 1.19\n",
        "cart.go": """\
package shop

func Total(lines [][2]int) (sum int) {
	for _, line := range lines {
		sum += line[0]
	}
	return
}

func IsFree(amount int) bool { return amount >= 50 }
""",
        "cart_test.go": """\
package shop

import "testing"

func TestFreeDelivery(t *testing.T) {
	cases := map[int]bool{
		50: true,
		49: false,
	}
	for amount, want := range cases {
		if got := IsFree(amount); got != want {
			t.Errorf("%d gives %v", amount, got)
		}
	}
}
""",
    },
    check="go test -vet=off ./...",
    test_one="go test -vet=off -count=1 -v -run '^{test}$' ./...",
    product="cart.go",
    tests="cart_test.go",
    bug=("line[0]\n", "line[0] * line[1]\n"),
    new_test="""
func TestQuantities(t *testing.T) {
	if got := Total([][2]int{{2, 3}}); got != 6 {
		t.Errorf("got %d", got)
	}
}
""",
    proof="TestQuantities",
)
