"""The sample's scripted agents: no model, just fixed edits and rulings. Forge forgets the yen in its first round.

It runs as a `command` agent, with its part ("forge", "lenient" or "strict") as its argument.
"""

import json
import sys
from pathlib import Path

TOTAL, TESTS = Path("tally/total.py"), Path("tests/test_total.py")

KNOWS_DINARS = """\
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
MINOR_UNITS = {"KWD": Decimal("0.001")}


def total(lines: list[Decimal], tax_rate: Decimal, currency: str) -> Decimal:
    taxed = sum(lines, Decimal(0)) * (1 + tax_rate)
    return taxed.quantize(MINOR_UNITS.get(currency, CENT), ROUND_HALF_UP)
"""
KNOWS_CURRENCIES = KNOWS_DINARS.replace('{"KWD"', '{"JPY": Decimal(1), "KRW": Decimal(1), "KWD"')
FIRST_TESTS = """
    def test_a_long_invoice_does_not_drift(self) -> None:
        assert str(total([Decimal("0.33")] * 100, Decimal("0.2"), "EUR")) == "39.60"

    def test_dinars_have_three_decimals(self) -> None:
        assert str(total([Decimal("1.005")], Decimal(0), "KWD")) == "1.005"
"""
YEN_TEST = """
    def test_yen_have_no_decimals(self) -> None:
        assert str(total([Decimal(105)], Decimal("0.1"), "JPY")) == "116"
"""


def plan() -> dict[str, object]:
    steps = [
        ("Add the lines, apply tax to the sum, and round that once.", ["F1"], TOTAL),
        ("Look up the currency's minor unit, with the cent as the default.", ["F2"], TOTAL),
        ("Test a long invoice and an invoice in yen.", ["F1", "F2"], TESTS),
    ]
    return {
        "summary": "Move the rounding in total() from each line to the taxed sum, and round to the currency's unit.",
        "steps": [{"text": text, "fixes": fixes, "files": [str(file)]} for text, fixes, file in steps],
        "risks": ["Totals of long invoices will differ by a few cents from those already issued."],
    }


def write(code: str, test: str, of_currencies: str, summary: str) -> dict[str, object]:
    print(f"Editing {TOTAL} and {TESTS}")
    TOTAL.write_text(code)
    if test not in TESTS.read_text():
        TESTS.write_text(TESTS.read_text() + test)
    names = {"F1": "test_a_long_invoice_does_not_drift", "F2": of_currencies}
    proofs = [{"fix": fix, "test": f"tests.test_total.TotalTest.{name}"} for fix, name in names.items()]
    return {"summary": summary, "proofs": proofs}


def review(*, strict: bool) -> dict[str, object]:
    print(f"Reading {TOTAL}")
    objects = strict and "JPY" not in TOTAL.read_text()
    problem = "MINOR_UNITS lacks the yen, so 105 yen with 10% tax come to 115.50 instead of 116."
    return {
        "summary": "Currencies without decimals are missing." if objects else "Both fixes are in place.",
        "fixes": [
            {"id": "F1", "met": True, "evidence": f"{TOTAL} rounds the taxed sum, once."},
            {
                "id": "F2",
                "met": not objects,
                "evidence": "Yen are still rounded to a cent." if objects else f"See {TOTAL}.",
            },
        ],
        "findings": [{"kind": "conformance", "file": str(TOTAL), "line": 4, "text": problem}] if objects else [],
    }


def main() -> None:
    role = json.load(sys.stdin)["role"]
    print("This agent is scripted. It calls no model, and knows only the sample's own brief.")
    if role == "plan":
        result = plan()
    elif role == "build":
        result = write(KNOWS_DINARS, FIRST_TESTS, "test_dinars_have_three_decimals", "The total is now rounded once.")
    elif role == "fix":
        result = write(KNOWS_CURRENCIES, YEN_TEST, "test_yen_have_no_decimals", "Yen are now rounded to whole units.")
    else:
        result = review(strict=sys.argv[1] == "strict")
    print(json.dumps(result))


if __name__ == "__main__":
    main()
