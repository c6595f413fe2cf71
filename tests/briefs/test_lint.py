"""What blocks, what advises, and what must be left alone."""

import pytest

from briefs.block import MAX_BYTES, MAX_ITEMS, TEMPLATE, BriefTooLarge, InvalidBrief, check, contract_from


def brief(
    title="Round once", spec="Round once.", current="Rounds twice.", gap="Drift.", fixes="Round last.", out="none"
):
    return f"{title}\n\nSPEC: {spec}\nCURRENT: {current}\nGAP: {gap}\nFIXES: {fixes}\nOUT OF SCOPE: {out}\n"


def codes(text):
    return [(problem.level, problem.code) for problem in check(text).problems]


def links(text):
    contract = contract_from(text)
    return {item.id: " ".join(item.gaps) for item in contract.fixes + contract.out_of_scope}


THREE = "\n- Drift.\n- Yen.\n- Notes."
INNOCENT = [
    "It returns List<int> and Map<K, V>.",
    "<div>",
    "<input disabled>",
    "It wraps each row in <div> and prints <file name> when a < b > c.",
    "`<what actually happens>`",
    "<https://example.org/spec>",
    "[the spec](https://example.org)",
    "[1, 2]",
    "It shows TODO in the header.",
    "TODO comments are counted twice.",
    "It reads the current: 5 amps, and the gap: 3 mm.",
    "The G7 summit is listed twice.",
    "G7 summit dates are read from the file.",
    "It calls draw(g9) and reads `rows[G8]`.",
    "It logs `FIXES: 3` and `OUT OF SCOPE: 1`.",
    "None of the totals add up.",
    "Nothing rounds the tax.",
    "1.5% is charged - 2 times - a month.",
    "Fix `total.py` so that it rounds last.",
    "-1 is returned for an empty list.",
    "--json prints the totals.",
    "O2 sensors are polled twice.",
    "F5 reloads the page.",
    "It waits for 1 gap 2 times.",
]


@pytest.mark.parametrize("text", INNOCENT)
@pytest.mark.parametrize("part", ["title", "spec", "current", "gap", "fixes", "out"])
def test_ordinary_prose_is_not_taken_for_a_label_a_placeholder_or_a_link(part, text):
    report = check(brief(**{part: text}))
    assert report.problems == []
    assert text in report.briefs[0].as_text()


@pytest.mark.parametrize(
    "text", ["<fill this in>", "TODO", "tbd.", "...", "???", "[describe it]", "{{ gap }}", "<!-- say what -->", "<…>"]
)
@pytest.mark.parametrize(("part", "line"), [("spec", 3), ("current", 4), ("gap", 5), ("fixes", 6), ("out", 7)])
def test_a_placeholder_is_an_error_on_its_line(part, line, text):
    assert [(error.code, error.line) for error in check(brief(**{part: text})).errors] == [("placeholder", line)]


def test_every_placeholder_of_the_template_is_an_error():
    assert codes(TEMPLATE) == [("error", "placeholder")] * TEMPLATE.count("<")


@pytest.mark.parametrize("part", ["spec", "current", "gap", "fixes", "out"])
def test_an_empty_part_is_one_error(part):
    assert codes(brief(**{part: ""})) == [("error", "empty_part")]


@pytest.mark.parametrize("line", range(2, 7))
def test_a_missing_part_is_one_error(line):
    lines = brief().splitlines()
    assert codes("\n".join(lines[:line] + lines[line + 1 :])) == [("error", "missing_part")]


@pytest.mark.parametrize("answer", ["None.", "n/a", "-", "—", "\n- none", "(none)", "_Nothing_", "nothing deferred"])
def test_none_answers_out_of_scope_but_not_fixes(answer):
    assert contract_from(brief(out=answer)).out_of_scope == ()
    assert codes(brief(fixes=answer)) == [("error", "empty_part")]


def test_the_reason_for_none_is_kept():
    contract = contract_from(brief(out="None, it all fits."))
    assert (contract.out_of_scope, contract.background) == ((), "None, it all fits.")


@pytest.mark.parametrize(
    "named", ["G1, G2, G3", "G1-G3", "G1–3", "gaps 1, 2 and 3", "G1/G2/G3", "G1) (G2 & G3", "all gaps"]
)
def test_one_fix_may_close_several_gaps(named):
    assert links(brief(gap=THREE, fixes=f"Round last ({named}).")) == {"F1": "G1 G2 G3"}


def test_fixes_that_name_no_gap_close_all_that_are_not_deferred():
    assert links(brief(gap=THREE)) == {"F1": "G1 G2 G3"}
    assert links(brief(gap=THREE, out="G3")) == {"F1": "G1 G2", "O1": "G3"}
    assert codes(brief(gap=THREE)) == [("warning", "assumed_links")]


def test_a_mention_links_a_gap_unless_the_other_side_has_it():
    text = brief(gap=THREE, fixes="Close G1 and G2 by rounding last.", out="G3 waits until G1 is merged.")
    assert links(text) == {"F1": "G1 G2", "O1": "G3"}


def test_an_item_that_names_a_gap_closes_another_only_if_it_says_so():
    assert links(brief(gap=THREE, fixes="Round last (G1), which closes G2 but not G3.", out="G3"))["F1"] == "G1 G2"


def test_a_paragraph_is_one_gap_if_only_one_is_named():
    assert links(brief(gap="Drift.\nIt grows with each line.", fixes="Round last (G1).")) == {"F1": "G1"}


def test_what_is_listed_as_not_fixed_is_never_read_as_a_fix():
    assert links(brief(fixes="\n- Round last.\nNot fixing:\n- Notes.")) == {"F1": "G1", "O1": ""}


def test_a_gap_cannot_be_both_fixed_and_deferred():
    [problem] = check(brief(fixes="Round last (G1).", out="Drift (G1).")).problems
    assert (problem.level, problem.code, problem.line, problem.item) == ("error", "fixed_and_deferred", 7, "O1")


def test_ids_that_a_person_wrote_are_kept():
    text = brief(gap="\n- G5: Drift.\n- Yen.\n- G2. Notes.", fixes="F3: Round last (G5, G1).", out="Notes (G2).")
    assert links(text) == {"F3": "G5 G1", "O1": "G2"}
    assert codes(brief(gap="\nG1: Drift.\nG1: Yen.", fixes="Round last (G1, G2).")) == [("warning", "duplicate_id")]


def test_wrapped_lines_nested_lists_and_code_stay_in_their_item():
    gap = "\n- Drift on\nlong invoices:\n  - with tax\n\n  ```\n- not an item\n  ```\n- Yen."
    contract = contract_from(brief(gap=gap, fixes="Round last, after the\ntax is added (G1, G2)."))
    assert [gap.text for gap in contract.gaps] == [
        "Drift on\nlong invoices:\n  - with tax\n\n  ```\n- not an item\n  ```",
        "Yen.",
    ]
    assert [fix.text for fix in contract.fixes] == ["Round last, after the\ntax is added."]


def test_an_item_that_starts_like_a_label_is_an_item():
    text = brief(gap="\n- Current: too high\n- Spec: unclear", fixes="\n- Fix: lower it (G1)\n- Spec: reword (G2)")
    assert (codes(text), links(text)) == ([], {"F1": "G1", "F2": "G2"})


@pytest.mark.parametrize(
    "title", ["fix: round once", "fix(tax): round once", "Spec: reword it", "Gap in totals", "Fixes"]
)
def test_a_title_that_starts_like_a_label_is_a_title(title):
    report = check(brief(title=title) + "\n" + brief(title=title))
    assert (report.problems, [contract.title for contract in report.briefs]) == ([], [title, title])


def test_a_title_is_derived_from_the_first_fix():
    assert contract_from(brief(title="", fixes="Round last (G1). Then add.")).title.startswith("Round last")
    assert codes(brief(title="Here it is:")) == [("warning", "no_title")]


@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("vague_fix", {"fixes": "Improve error handling."}),
        ("vague_fix", {"fixes": "Make it better"}),
        ("large_brief", {"fixes": "\n- Round last (G1)." * 11}),
        ("unlinked_fix", {"fixes": "\n- Round last (G1).\n- Rename total."}),
        ("label_as_text", {"current": "It prints\n    GAP: 3"}),
        ("repeated_label", {"current": "Rounds twice.\nCURRENT: And adds."}),
        ("not_an_item", {"gap": "Two things are off.\n- Drift.", "fixes": "Round last (G1)."}),
        ("control_character", {"spec": "Round\0 \x1b[31monce\ud800."}),
    ],
)
def test_a_warning_does_not_block(code, parts):
    assert codes(brief(**parts)) == [("warning", code)]
    assert contract_from(brief(**parts)).spec == "Round once."


def test_an_unfinished_second_brief_is_not_swallowed_by_the_first():
    report = check(brief() + "\n# Next\n\nSPEC: Round notes.\n")
    assert [contract.title for contract in report.briefs] == ["Round once", "Next"]
    assert {(error.code, error.brief) for error in report.errors} == {("missing_part", 1)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Please fix the totals.", "Line 1: There is no brief here."),
        (brief() + "\n" + brief(), "Line 9: A second brief starts here"),
        (brief(spec=""), "Line 3: SPEC is empty."),
    ],
)
def test_only_exactly_one_valid_brief_becomes_a_contract(text, message):
    with pytest.raises(InvalidBrief, match=message):
        contract_from(text)


def test_the_size_limit_is_in_bytes_and_for_each_brief():
    full = brief(spec="x" * (MAX_BYTES - len(brief(spec=""))))
    assert contract_from(full).title == "Round once"
    with pytest.raises(BriefTooLarge, match="256 KB"):
        contract_from(full.replace("x", "é", 1))
    assert check(brief() + "\n" + full).ok
    assert [(error.code, error.brief) for error in check(brief() + "\n" + full + "\n").errors] == [("too_large", 1)]


def test_the_item_limit_counts_all_three_lists():
    assert check(brief(gap="\n- Drift." * (MAX_ITEMS - 1))).ok
    assert codes(brief(gap="\n- Drift." * MAX_ITEMS)) == [("error", "too_many_items")]
