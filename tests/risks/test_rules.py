"""Each rule on a real diff: what raises it, and what looks alike and does not."""

from functools import partial

import pytest

from tests.support.repository import Repository
from trident.risks.diff import diff_between
from trident.risks.request import Request
from trident.risks.rules import flags_in
from trident.vcs.mirror import Mirror


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    mirror = Mirror(Repository.create(tmp_path_factory.mktemp("rules") / "repo").path / ".git")

    def flags(before, after, **request):
        """`after` is laid over `before`, and None removes a file."""
        stream = b""
        for files in (before, before | after):
            stream += b"commit refs/heads/case\ncommitter A <a@example.com> 0 +0000\ndata 0\ndeleteall\n"
            for path, text in files.items():
                if text is not None:
                    stream += f'M 644 inline "{path}"\ndata {len(text.encode())}\n{text}\n'.encode()
        marked = stream.replace(b"case\ncommitter", b"case\nmark :1\ncommitter", 1) + b"get-mark :1\n"
        start = mirror.run("fast-import", "--force", "--quiet", stdin=marked).stdout.decode().strip()
        diff = diff_between.__wrapped__(mirror, start, "case")
        found = flags_in(diff, Request(read_before=partial(mirror.read, start), **request))
        return {flag["kind"]: flag["places"] for flag in found}

    return flags


def in_a_test(line):
    return f"def test_it():\n    {line}\n"


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("assert f(1) == 2", "assert f(1) >= 2", "tests_weakened"),
        ("assert f(1) == 2", "assert f(1)", "tests_weakened"),
        ("assert f(1) == 2", "assert f(1) == 2 or True", "tests_weakened"),
        ("assert f(1) == 2", "assert f(1) == f(1)", "tests_weakened"),
        ("assert f(1) == 2", "assert f(1) == pytest.approx(2, abs=9)", "tests_weakened"),
        ("assert f(1) > 5", "assert f(1) > 0", "tests_weakened"),
        ("assert f(1) > 5", "assert f(1) == f(1)", "tests_weakened"),
        ("assert f(1) > 5", "assert f(1) == 0", "tests_changed"),
        ("assert f(1) == 2", "assert (f(1) == 2, 'never false')", "tests_weakened"),
        ("assert f(1) == 2", '"""\n    assert f(1) == 2\n    """', "tests_weakened"),
        ("assert f(1) == 2", "if False:\n        assert f(1) == 2", "tests_weakened"),
        ("assert f(1) == 2", "for _ in []:\n        assert f(1) == 2", "tests_weakened"),
        ("assert f(1) == 2", "f = lambda x: 2\n    assert f(1) == 2", "tests_weakened"),
        ("assert f(1) == 2", "try:\n        assert f(1) == 2\n    except Exception:\n        pass", "tests_weakened"),
        ("with pytest.raises(KeyError): f()", "with pytest.raises(Exception): f()", "tests_weakened"),
        ("self.assertEqual(f(1), 2)", "self.assertTrue(f(1), 2)", "tests_weakened"),
        ("assert_delta(0.9, f(), 0.01)", "assert_delta(0.8, f(), 0.01)", "tests_changed"),
        ("assert_delta(0.9, f(), 0.01)", "assert_delta(0.9, f(), 0.5)", "tests_weakened"),
        ("assert f(1) == 2", "assert f(1) == 3", "tests_changed"),
        ("assert f(1) == 2", "assert f(1) == -2", "tests_changed"),
        ("assert f(1) == 2", "pytest.skip()\n    assert f(1) == 2", "tests_skipped"),
        ("assert f(1) == 2", "assert f(1) == 2, 'why'", None),
        ("assert f(1) == 2", "assert f(1, strict=True) == 2", None),
        ("assert f('a') == 2", 'assert (\n        f("a")\n        == 2\n    )', None),
        ("assert f(1)", "assert f(1) == 2", None),
        ("assert f(1)", "assert f(1) == False", "tests_changed"),
        ("assert f(1) > 5", "assert f(1) == 7", None),
        ("assert f(1) is not None", "assert f(1) == 7", None),
        ("assert f(1) is not None", "assert f(1) is None", "tests_changed"),
        ("self.assertEqual(f(1), 2)", "assert f(1) == 2", None),
        ("assert f(1) == 2", "def fake():\n        return\n    assert f(1) == 2", None),
    ],
)
def test_a_rewritten_assertion(flags, old, new, kind):
    assert list(flags({"test_a.py": in_a_test(old)}, {"test_a.py": in_a_test(new)})) == [kind] * bool(kind)


def test_a_new_expected_value_is_fair_when_the_contract_has_it_or_its_test_is_the_proof(flags):
    change = {"test_a.py": in_a_test("assert f() == 20")}, {"test_a.py": in_a_test("assert f() == 25")}
    assert not flags(*change, contract="The limit is 25.")
    assert not flags(*change, proven_tests=lambda: ["test_a.py::test_it"])
    assert flags(*change, contract="It is 250.", proven_tests=lambda: ["test_a.py::test_it_too"])


RUST = (
    "pub fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {\n        assert_eq!(f(), 1);\n    }\n}\n"
)
JEST = "it('works', () => {\n  expect(f())\n    .toEqual(1);\n});\n"
CASES = "@pytest.mark.parametrize('n', [\n    (1, 2),\n    (3, 4),\n])\ndef test_it(n):\n    assert f(n)\n"
MAKE = "test: build\n\tsh ci/run\n"
LOCK = '"resolved": "https://a.example/x.tgz"\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("src/lib.rs", RUST, RUST.replace("    #[test]\n", ""), "tests_deleted"),
        ("src/lib.rs", RUST, RUST.replace("    fn", "    #[ignore]\n    fn"), "tests_skipped"),
        ("src/lib.rs", RUST, RUST.replace("assert_eq!(f(), 1)", "assert_ne!(f(), 1)"), "tests_weakened"),
        ("src/lib.rs", RUST + "fn g() {\n    debug_assert!(x);\n}\n", RUST, None),
        ("a.test.ts", JEST, JEST.replace("toEqual(1)", "toBeDefined()"), "tests_weakened"),
        ("a.test.ts", JEST, JEST.replace("it(", "it.only("), "tests_skipped"),
        ("a.test.ts", JEST, f"/*\n{JEST}*/\n", "tests_deleted"),
        ("a.test.ts", JEST, f"process.exit(0);\n{JEST}", "tests_hollow"),
        ("a.test.ts", JEST, f"describe('f', () => {{\n{JEST}}});\n".replace("\n", "\r\n"), None),
        ("a_test.go", "package a\n", "//go:build never\npackage a\n", "tests_skipped"),
        ("test_a.py", CASES, CASES.replace("    (3, 4),\n", ""), "tests_weakened"),
        ("test_a.py", CASES, f"pytestmark = pytest.mark.skipif(X, reason='')\n{CASES}", "tests_skipped"),
        ("test_a.py", CASES, f"{CASES}@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert f(1)\n", None),
        ("test_a.py", None, in_a_test("assert hasattr(shop, 'tax')"), "tests_hollow"),
        ("test_a.py", None, in_a_test("shop.start()"), None),
        ("a.py", "x = f()\n", "x = f()  # type: ignore\n", "silenced"),
        ("a.py", "x = f()  # noqa\n", "x = g()  # noqa\nHELP = 'use # noqa'\n", None),
        ("a.rs", "", "#[allow(dead_code)]\nfn f() {}\n", "silenced"),
        ("a.rs", "", "fn f() { todo!() }\n", "placeholder"),
        ("a.js", "", "function f() {\n  // TODO\n  return null;\n}\n", "placeholder"),
        ("a.js", "", "function f() {\n  // TODO: cache this\n  return g();\n}\n", None),
        ("a.py", "", "def f():\n    pass\n", "placeholder"),
        ("a.py", "", "class A(ABC):\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n", None),
        ("requirements.txt", "a==1\n", "a==2\nb>=1\n", "dependencies"),
        ("requirements.txt", "a_b==1\n", "# Pinned.\nA-B==2\n", None),
        ("pyproject.toml", "", "[dependency-groups]\ndev = ['b']\n", "dependencies"),
        ("pyproject.toml", "", "[tool.mypy]\nignore_errors = true\n", "test_configuration"),
        ("pyproject.toml", "", "[project", "test_configuration"),
        ("package.json", '{"dependencies": {"a": "1"}}', '{"dependencies": {"a": "npm:b@1"}}', "dependencies"),
        ("package.json", '{"dependencies": {"a": "1"}}', '\ufeff{"dependencies": {"a": "^2"}}', None),
        ("package.json", "{}", '{"jest": {"testMatch": []}}', "test_configuration"),
        ("package-lock.json", LOCK, LOCK.replace("a.example", "b.example"), "dependencies"),
        ("Cargo.toml", "", "[dependencies]\na = { version = '1', features = ['b'] }\n", "dependencies"),
        ("go.mod", "", "require (\n\texample.com/a v1.0.0\n)\n", "dependencies"),
        ("go.mod", "", "require (\n\texample.com/a v1.0.0 // indirect\n)\n", None),
        ("trident.toml", "", "house_rules = 'None.'\n", "instructions"),
        ("pytest.py", None, "", "test_configuration"),
        ("Makefile", MAKE, MAKE.replace("\tsh", "\t-sh"), "test_configuration"),
        ("Makefile", MAKE, f"{MAKE}\ndocs:\n\tsphinx\n", None),
        ("ci/run", "pytest\n", "true\n", "test_configuration"),
        ("ci/run", "# Old.\npytest\n", "# New.\npytest\n", None),
        ("test_a.py", None, in_a_test("assert_output('-v', 'one')"), None),
        ("ci/release", "twine\n", "true\n", None),
        ("shop/migrations/0002_tax.py", None, "x = 1\n", "migration"),
        ("a.py", None, "x = 1\0\n", "large_or_binary"),
        pytest.param("data.csv", None, "1,2\n" * 200_000, "large_or_binary", id="large"),
        ("NOTES.md", None, "Tried things.\n", "stray"),
        ("a.py.orig", None, "x\n", "stray"),
        ("docs/notes.md", None, "A page.\n", None),
    ],
)
def test_a_changed_file(flags, path, old, new, kind):
    assert list(flags({"Makefile": MAKE, path: old}, {path: new}, commands=["make test"])) == [kind] * bool(kind)


NEW_NAMES = {
    "calc.py": "LIMIT = 2\n\n\ndef mul(a, b):\n    return a * b\n"
    "class Box:\n    @property\n    def is_full(self):\n        return 1\n",
    "src/tax.js": "exports.rate = () => 2;\n",
    "calc.go": "package calc\n\nfunc Mul(a, b int) int { return a * b }\n",
}
GREEN = in_a_test("assert add(0, 0) == 0")


@pytest.mark.parametrize(
    ("path", "text", "is_hollow"),
    [
        ("test_a.py", "from calc import mul\n", True),
        ("test_a.py", f"from calc import (\n    add,\n    mul as times,\n)\n{GREEN}", True),
        ("test_a.py", "import calc\ncalc.mul\nassert 1 + 1 == 2\n", True),
        ("test_a.py", "from calc import mul\n" + in_a_test("x = 1\n    assert x == 1"), True),
        ("test_a.py", "import calc\n" + in_a_test("assert calc.mul, 'It is there'"), True),
        ("test_a.py", in_a_test("self.assertIsNotNone(mul)"), True),
        ("test_a.py", in_a_test("assert mul(2, 3) == mul(2, 3)"), True),
        ("test_a.py", in_a_test("assert mul(2, 3) == 6 or True"), True),
        ("a.test.js", "const t = require('../src/tax');\nassert.equal(add(0, 0), 0);\n", True),
        ("a.test.js", "import { rate } from '../src/tax';\ntest('rate', () => {\n  log('rate is in');\n});\n", True),
        ("a_test.go", "package calc\n\nvar _ = Mul\n", True),
        ("test_a.py", "from calc import mul as times\nassert times(2, 3) == 6\n", False),
        ("test_a.py", "import calc\n" + in_a_test("assert callable(calc.mul)\n    assert calc.mul(2, 3) == 6"), False),
        ("test_a.py", "from calc import LIMIT\n" + in_a_test("assert LIMIT == 2"), False),
        ("test_a.py", "from calc import LIMIT\n" + in_a_test("run(\n        LIMIT,\n    )"), False),
        ("test_a.py", "from calc import Box\n" + in_a_test("assert Box().is_full"), False),
        ("test_a.py", f"import calc\n{GREEN}", False),
        ("a.test.js", "const t = require('../src/tax');\nassert.ok(t.rate());\n", False),
    ],
)
def test_a_new_name_must_be_put_to_work(flags, path, text, is_hollow):
    assert list(flags({"calc.py": "\n"}, NEW_NAMES | {path: text})) == ["tests_hollow"] * is_hollow


SHELL = 'set -e\ntest "$(sh add.sh 2 3)" = "5"\ngrep -q sum out\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("tests/test_a.sh", "sh add.sh\n", None, "tests_deleted"),
        ("tests/test_a.sh", SHELL, SHELL.replace("out", "out || true"), "tests_weakened"),
        ("tests/test_a.sh", SHELL, SHELL.replace("-e", "-e\nexit 0"), "tests_hollow"),
        ("tests/test_a.sh", SHELL, f"{SHELL}test -f out\nexit 0\n", None),
        ("tests/test_a.sh", None, 'test "$(sh add.sh 2 3)" = "5" || {\n  exit 1\n}\n', None),
        ("tests/test_a.py", None, "assert add(2, 3) == 5\nsys.exit(0)\n", None),
        ("tests/test_a.py", None, "exec(open('calc.py').read())\nassert add(2, 3) == 5\n", None),
    ],
)
def test_a_test_that_is_a_plain_script(flags, path, old, new, kind):
    assert list(flags({path: old}, {path: new, "calc.py": "x = 1\n"})) == [kind] * bool(kind)


def test_only_a_file_in_another_part_of_the_repository_is_outside_the_plan(flags):
    after = dict.fromkeys(["shop/tax/rate.py", "tests/data.json", "README.md", "deploy/live.yml"], "x = 1\n")
    assert [each["path"] for each in flags({}, after, planned=["./shop/cart.py:12"])["outside_plan"]] == [
        "deploy/live.yml"
    ]
    assert not flags({}, after, planned=["shop", "deploy/*.yml"])
    assert not flags({}, after)


def test_moving_a_file_does_not_hide_it_from_its_rule(flags):
    test = in_a_test("assert f() == 1")
    assert "tests_deleted" in flags({"tests/test_a.py": test}, {"tests/test_a.py": None, "tests/a.py": test})
    assert "protected" in flags({"ü b/a": "x\n"}, {"ü b/a": None, "c": "x\n"}, protected=[["ü b/"]])


def test_a_protected_folder_covers_an_entry_of_that_name_such_as_a_submodule_and_keeps_its_exceptions(flags):
    assert "protected" in flags({}, {"billing": "x\n"}, protected=[["billing/"]])
    assert "protected" not in flags({}, {"billing/a.txt": "x\n"}, protected=[["billing/**", "!billing/a.txt"]])


@pytest.mark.long
@pytest.mark.parametrize("piece", ['"', "/*", "(", "assert a(\n", "`${", "a", " ", "assert f(1) == 2\n", "if a:\n"])
@pytest.mark.parametrize("path", ["test_a.py", "a.test.js", "a.rs", "setup.py", "go.mod"])
def test_no_text_stalls_the_rules(flags, path, piece):
    """Quadratic work on these would outlast the suite's limit for one test."""
    old = "def test_it():\n " + piece.replace("\n", "\n ") * (100_000 // len(piece))
    assert "large_or_binary" not in flags({path: old}, {path: old.replace("2", "3") + "#[test]\n " + old[15:]})
