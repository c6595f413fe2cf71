"""Briefs for the library's tests."""

from pathlib import Path

from tests.support.instance import BRIEF

SAMPLES = sorted((Path(__file__).parents[1] / "briefs" / "samples").iterdir())

DEFERRING = """\
Round invoice totals once

SPEC: Totals are rounded half-up, once, after tax.
CURRENT: Every line is rounded.
GAP:
- Long invoices drift by a cent.
- Credit notes repeat the same logic.
FIXES:
- Round once, after tax (G1).
OUT OF SCOPE:
- Round credit notes once too (G2).
- A setting for the rounding mode.
"""


def titled(title, background=""):
    return BRIEF.replace("Record the work", title) + (f"\nBACKGROUND: {background}\n" if background else "")
