import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trident.pipeline.panel.merging import merged
from trident.pipeline.panel.places import Sighting, placed
from trident.vcs.mirror import Mirror

DIVIDES = "An empty cart divides by zero in `average`."


def seen(vendor, text=DIVIDES, line=10, kind="crash", file="cart.py"):
    return Sighting(vendor, vendor, kind, text, file, line)


@pytest.mark.parametrize(
    "other",
    [
        seen("b", "ZeroDivisionError when there are no items."),
        seen("b", "average() is dividing by zero if the cart is empty", line=12),
        seen("b", "With an empty cart, `average` divides by zero.", line=80),
        seen("b", "An empty cart might divide by zero.", kind="note", line=None),
    ],
    ids=["same line", "nearby", "far but alike", "milder"],
)
def test_two_accounts_of_one_problem_are_one_finding_from_both_vendors(other):
    [finding] = merged([other, seen("a")])
    assert (finding.vendors, finding.lead.kind) == (["a", "b"], "crash")


@pytest.mark.parametrize(
    "other",
    [
        seen("b", file="order.py"),
        seen("b", "The coupon code goes into the query unescaped.", kind="security"),
        seen("b", "The lock is never released.", line=11),
        seen("b", "An empty cart divides by zero in `median`.", line=12),
        seen("a", "It also overflows."),
    ],
    ids=["other file", "other kind", "other words", "other name", "same reviewer"],
)
def test_different_problems_stay_apart(other):
    assert len(merged([seen("a"), other])) == 2


words = st.lists(st.sampled_from(["empty", "cart", "zero", "`x`", "`y`", "the", "注文"]), max_size=4).map(" ".join)
lines, kinds = st.none() | st.integers(1, 6), st.sampled_from(["crash", "security", "note"])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.builds(seen, st.sampled_from("abc"), words, lines, kinds), max_size=8))
def test_merging_loses_no_account_and_softens_no_blocker(sightings):
    findings = merged(sightings)
    assert sorted((each for it in findings for each in it.sightings), key=repr) == sorted(set(sightings), key=repr)
    assert all(it.lead.blocks == any(each.blocks for each in it.sightings) for it in findings)


def test_a_place_is_kept_only_as_far_as_the_commit_has_it(repo):
    repo.commit({"src/a b.py": "one\r\ntwo\r\n"})
    cited = [("./src/a b.py", 2), ("/repo/src/a b.py", 3), ("gone.py", 1), ("src", 1), ("src/../../x", 1), ("", 4)]
    sightings = [seen("a", file=file, line=line) for file, line in cited]
    checked = placed(Mirror(repo.path / ".git"), repo.tip(), sightings)

    assert [(each.file, each.line, each.miscited) for each in checked] == [
        ("src/a b.py", 2, ""),
        ("src/a b.py", None, "src/a b.py:3"),
        ("", None, "gone.py:1"),
        ("", None, "src:1"),
        ("", None, "../x:1"),
        ("", None, ""),
    ]
    assert all(each.blocks for each in checked)
