import pytest

from briefs.overlap import overlaps
from trident.pipeline.contract import Contract, Gap, Item


def brief(title, gap, *fixes):
    return Contract(
        title=title,
        spec="Invoices follow docs/spec.md.",
        current="tally/invoice.py totals an invoice, and tally/fees.py charges a flat late fee.",
        gaps=(Gap(id="G1", text=gap),),
        fixes=tuple(Item(id=f"F{number}", text=text, gaps=("G1",)) for number, text in enumerate(fixes, 1)),
        out_of_scope=(),
    )


CHORE = "Add regression tests and update the documentation and the changelog"
FEES = brief(
    "Charge late fees on overdue invoices",
    "There is no grace period, and fees do not accrue monthly",
    "Wait 10 days before any fee, configurable per customer",
    "Accrue 1.5% a month on the unpaid balance, never on earlier fees",
    CHORE,
)


def test_a_copy_overlaps_by_its_fixes_and_comes_before_a_looser_match():
    partial = brief("Grace period for late fees", "No grace period", "Wait 10 days before a fee, per customer")
    assert overlaps(FEES, [("partial", partial), ("copy", FEES)]) == [
        ("copy", "F1 and F2 ask for much the same as its fixes."),
        ("partial", "F1 asks for much the same as its F1."),
    ]


@pytest.mark.parametrize(
    "other",
    [
        brief(
            "Monthly late fee after a grace period",
            "Overdue invoices get one flat fee and no grace period",
            "Each customer has a configurable grace period, 10 days by default",
            "Unpaid balances accrue a monthly fee of 1.5%",
        ),
        brief("Charging late fees on an overdue invoice", "Fees do not accrue monthly", "Compute interest"),
    ],
)
def test_the_same_work_in_other_words_overlaps(other):
    assert [key for key, _ in overlaps(FEES, [(7, other)])] == [7]
    assert [key for key, _ in overlaps(other, [(7, FEES)])] == [7]


@pytest.mark.parametrize(
    "other",
    [
        brief("Show late fees on overdue invoices", "The PDF omits fees", "Print each late fee as a line", CHORE),
        brief("Waive a late fee", "Staff cannot waive a fee", "Add a button that waives a customer's fee", CHORE),
        brief("Remind about overdue invoices", "No reminder is sent", "Mail the customer 10 days after the due date"),
        brief("", ""),
    ],
)
def test_other_work_in_the_same_area_is_left_alone(other):
    assert overlaps(FEES, [(1, other)]) == overlaps(other, [(1, FEES)]) == []


def test_one_phrase_with_another_subject_is_other_work():
    csv, pdf = (
        brief(f"Export invoices as {kind}", f"No {kind} export", f"Add a button that downloads the invoice as {kind}")
        for kind in ("CSV", "PDF")
    )
    assert overlaps(csv, [(1, pdf)]) == []


def test_briefs_in_a_script_without_spaces_are_compared_too():
    ours = brief("逾期发票收取滞纳金", "没有宽限期", "逾期十天后才收取滞纳金")
    same = brief("对逾期发票收滞纳金", "缺少宽限期", "逾期十天后收取滞纳金")
    other = brief("导出发票", "不能导出", "添加导出发票的按钮")
    assert [key for key, _ in overlaps(ours, [("same", same), ("other", other)])] == ["same"]
