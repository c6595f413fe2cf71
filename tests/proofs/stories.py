"""A small project with a bug, and builders that work on it."""

import base64
import shlex

from tests.support.instance import PYTHON

BUGGY = "def add(a, b):\n    return a - b\n\n\ndef half(a):\n    return a // 2\n"
FIXED = BUGGY.replace("a - b", "a + b")
UNITTEST = f"{PYTHON} -B -S -m unittest {{test}}"
TWO_FIXES = """\
Mend the sums

SPEC: Sums and halves are right.
CURRENT: Both are wrong.
GAP:
- G1: add subtracts.
- G2: half rounds.
FIXES:
- F1 (closes G1): Make add return the sum.
- F2 (closes G2): Make half exact.
OUT OF SCOPE: none
"""


def case(*bodies, top="import calc"):
    """A test file with test_1, test_2 and so on."""
    tests = "".join(f"\n    def test_{number}(self):\n        {body}\n" for number, body in enumerate(bodies, 1))
    return f"import unittest\n{top}\n\n\nclass Sums(unittest.TestCase):{tests}"


ADDS = "self.assertEqual(calc.add(2, 3), 5)"
HONEST = {"calc.py": FIXED, "tests/test_calc.py": case(ADDS)}


def builds(files, *tests, **more):
    """Forge's move: it writes the files, and names the tests for F1, F2 and so on."""
    lines = [
        f'mkdir -p "$(dirname {shlex.quote(path)})" && '
        f"echo {base64.b64encode(text.encode()).decode()} | base64 -d > {shlex.quote(path)}"
        for path, text in files.items()
    ]
    proofs = [{"fix": f"F{number}", "test": test} for number, test in enumerate(tests, 1)]
    return {"sh": "\n".join(lines) or ":", "result": {"proofs": proofs}, **more}


def plans(files, **more):
    return {"result": {"steps": [{"text": "Do it.", "fixes": ["F1"], "files": list(files)}], **more}}


def flags_of(decision):
    return [flag["kind"] for flag in decision["subject"]["flags"]]
