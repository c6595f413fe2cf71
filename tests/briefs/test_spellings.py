"""One brief, written in many ways."""

from textwrap import indent

import pytest

from briefs.block import check, contract_from

TITLE = "Round totals once"
SPEC, CURRENT = "Totals are rounded once.", "Every line is rounded."
G1, G2, G3 = "Invoices drift.", "Yen has decimals.", "Credit notes drift."
F1, F2, O1 = "Round after tax", "Use the minor unit", "Credit notes"
LABELS = ("SPEC", "CURRENT", "GAP", "FIXES", "OUT OF SCOPE")


def written(labels=LABELS, label="{}:", marker="- ", title=TITLE, fixes=None, gap="\n\n"):
    lists = [[G1, G2, G3], fixes or [f"{F1} (G1).", f"{F2} (G2)."], [f"{O1} (G3)."]]
    bodies = [SPEC, CURRENT] + [
        "\n".join(marker.format(n=n, a=chr(96 + n), id=f"{letter}{n}") + item for n, item in enumerate(items, 1))
        for letter, items in zip("GFO", lists, strict=True)
    ]
    return gap.join([title, *(f"{label.format(name)}\n{body}" for name, body in zip(labels, bodies, strict=True))])


def assert_is_the_brief(text):
    brief = contract_from(text)
    assert brief.title == TITLE
    assert brief.spec.endswith(SPEC)
    assert brief.current.endswith(CURRENT)
    assert [(gap.id, gap.text) for gap in brief.gaps] == [("G1", G1), ("G2", G2), ("G3", G3)]
    assert [(item.id, item.text.rstrip("."), item.gaps) for item in brief.fixes + brief.out_of_scope] == [
        ("F1", F1, ("G1",)),
        ("F2", F2, ("G2",)),
        ("O1", O1, ("G3",)),
    ]
    assert check(brief.as_text()).briefs == [brief]
    return brief


WORDINGS = """\
Specification | Current behaviour | Gaps | Fix | Not in scope
The spec says | The code currently does | The gap | This PR fixes | Non-goals
What the spec says | What happens now | What's missing | What this change fixes | What we won’t do
Expected | Actual | Problem | Solution | Deferred
Expected behavior | Observed behavior | Issues | Proposed changes | Excluded
Requirements | Today | Discrepancies | In scope | Not in this sprint
SPEC §4.2 SAYS | CURRENT WIRING DOES | GAP(S) | THIS SPRINT FIXES | EXPLICITLY OUT-OF-SCOPE
Spec (docs/spec.md:12) says | Current (main) | Gap between spec and code | Sprint 14 fixes | Out of scope (for now)
Per spec section 4.2 | Currently | Known gaps | Fixed in this PR | Won't fix
SPEC https://example.org/spec says | Current implementation | Gap analysis | We will fix | Not doing
The billing spec says | Current billing code does | Billing gaps | This hotfix fixes | Out of scope for billing
spec | current_wiring | gaps | this_sprint_fixes | out_of_scope
ＳＰＥＣ | ＣＵＲＲＥＮＴ | ＧＡＰ | ＦＩＸＥＳ | ＯＵＴ ＯＦ ＳＣＯＰＥ
Should | As-is | Delta | Scope | Later
SPEC / requirement | CURRENT / as built | GAP / problem | FIXES / scope | OUT OF SCOPE / deferred
What should happen | What the code does today | Where they differ | What we're fixing | What we are not fixing
Spec says | Right now | Gaps to fix | Fixes in this sprint | Out of scope this sprint
Target behaviour | Existing behaviour | What is wrong | This sprint | Not included
Goal | How it works today | Shortfall | Changes | Left for later
"""


@pytest.mark.parametrize("labels", WORDINGS.splitlines())
def test_a_label_may_be_worded_in_many_ways(labels):
    assert_is_the_brief(written(labels.split(" | ")))


MARKUPS = (
    "{}|{} :|{}：|{} —|{} -|{}.|**{}**|**{}:**|**{}**:|__{}__:|*{}:*|_{}_|***{}:***|`{}:`|## {}|### {}:|"
    "## **{}**|## {} ##|##{}|[{}]|【{}】|<b>{}:</b>|h2. {}|== {} ==|{}\n-----|{}\n=====|📌 {}:|:memo: *{}*|"
    "1. {}:|- {}:|## 2. {}|{}:\n"
)


@pytest.mark.parametrize("label", MARKUPS.split("|"))
def test_a_label_may_have_any_markup(label):
    assert_is_the_brief(written(label=label))


@pytest.mark.parametrize(
    "label", ["{}: ", "{}:", "{}：", "{} - ", "{} – ", "{}\t", "{} => ", "**{}** ", "**{}** — ", "[{}] ", "{} "]
)
def test_text_may_follow_its_label_on_the_same_line(label):
    text = written(label=label + "@")
    assert_is_the_brief(text.replace("@\n- ", "\n- ").replace("@\n", ""))


MARKERS = (
    "|* |+ |• |•\t|\uf0b7\t|o\t|– |— |◦|・|-|  - |\t- |    * |{n}. |{n}) |({n}) |{n}.\t|1. |{n}、|{a}. |"
    "{a}) |- [ ] |- [x] |{id}: |{id}. |{id} |{id} - |- {id}) |- **{id}:** |- **{id}** |[{id}] |({id}) |"
    "{n}. {id}: |### {id}: |\n- |✅ "
)


@pytest.mark.parametrize("marker", MARKERS.split("|"))
def test_a_list_may_have_any_style(marker):
    assert_is_the_brief(written(marker=marker))


LINKS = (
    "{t} [G{n}]|{t} (g{n})|{t}. (G{n})|{t} (closes G{n}).|{t} (gap {n})|{t} (Gap #{n})|{t} — G{n}|"
    "{t} -> G{n}|{t}（G{n}）|{t}, closes G{n}.|{t}. Fixes G{n}.|G{n}: {t}|(G{n}) {t}|**G{n}:** {t}|"
    "G{n} – {t}|For G{n}: {t}|{t} *(G{n})*|{t}\n  (G{n})|{t}(G{n})|F{n} (G{n}): {t}|Gap {n}: {t}"
)


@pytest.mark.parametrize("link", LINKS.split("|"))
def test_an_item_may_name_its_gap_in_many_ways(link):
    assert_is_the_brief(written(fixes=[link.format(t=F1, n=1), link.format(t=F2, n=2)]))


@pytest.mark.parametrize(
    "title", ["# {}", "## {} ##", "**{}**", "Title: {}", "**Title:** {}", "{}\n=====", "{}\n---", "Subject: Re: {}"]
)
def test_a_title_may_have_any_markup(title):
    assert_is_the_brief(written(title=title.format(TITLE)))


PLAIN = written()
TIGHT = written(gap="\n")
PARTS = [
    SPEC,
    CURRENT,
    f"1. {G1} 2. {G2} 3. {G3}",
    f"1. {F1} (G1). 2. {F2} (G2).",
    f"{O1} (G3).",
]
ROWS = [f"{label}: {text}" for label, text in zip(LABELS, PARTS, strict=True)]
CARRIERS = {
    "no blank lines": TIGHT,
    "double spaced": PLAIN.replace("\n", "\n\n"),
    "mail": f"Hi team,\n\nOn Monday you wrote:\n{indent(PLAIN, '> ', lambda _: True)}\n\nThanks,\nBilling",
    "mail quoted twice": indent(PLAIN, ">> ", lambda _: True),
    "mail headers": f"From: billing\nSubject: {TITLE}\n\nHello,\n{written(title='')}\n-- \nBilling",
    "git log": f"commit 0123abcd\nAuthor: billing\nDate:   Mon\n\n{indent(PLAIN, '    ')}",
    "commit trailers": f"{PLAIN}\n\nFixes: #12\nSigned-off-by: billing",
    "indented": indent(PLAIN, "\t"),
    "indented but for its first line": indent(PLAIN, "    ").lstrip(),
    "fenced in a chat": f"Here is the brief:\n\n```markdown\n{PLAIN}\n```\n\nShall I change anything?",
    "chat stamps": indent("\n".join([TITLE, *ROWS]), "[10:32] billing: "),
    "chat header": f"billing  10:32 AM\n{PLAIN}",
    "front matter": f"---\ntitle: {TITLE}\n---\n{written(title='')}",
    "one line": f"{TITLE}\n{' '.join(ROWS)}",
    "one line with its title": f"{TITLE} {' '.join(ROWS)}",
    "one line with bars": f"{TITLE}\n{' | '.join(ROWS)}",
    "one line in lower case": f"{TITLE}\n" + " ".join(f"{k.lower()}: {v}" for k, v in zip(LABELS, PARTS, strict=True)),
    "one line in bold": f"{TITLE}\n" + " ".join(f"**{k.title()}:** {v}" for k, v in zip(LABELS, PARTS, strict=True)),
    "whole lines in bold": "\n".join(f"**{row}**" for row in [TITLE, *ROWS]),
    "sentences for labels": "\n".join([TITLE, f"The spec says {SPEC}", f"Current code does {CURRENT}", *ROWS[2:]]),
    "gaps that end in their ids": PLAIN.replace(G1, f"{G1} (G1)").replace(G2, f"{G2} (G2)"),
    "clauses": "\n".join([TITLE, *ROWS[:2], f"GAP: {G1} {G2} {G3}", f"FIXES: {F1} (G1); {F2} (G2)", ROWS[4]]),
    "a label for each item": "\n".join(
        [TITLE, *ROWS[:2], f"Gap 1: {G1}", f"Fix 1 (G1): {F1}", f"Gap 2: {G2}", f"Fix 2: {F2} (G2)"]
    )
    + f"\nGap 3: {G3}\nOut of scope (G3): {O1}",
    "another order": "\n".join([TITLE, ROWS[1], ROWS[0], ROWS[4], ROWS[2], ROWS[3]]),
    "a row for each part": f"# {TITLE}\n\n| Part | Text |\n|---|---|\n"
    + "\n".join(
        f"| **{k}** | {v.replace('. 2.', '.<br>2.')} |".replace(" 3.", "<br>3.")
        for k, v in zip(LABELS, PARTS, strict=True)
    ),
    "a column for each part": f"# {TITLE}\n\n| {' | '.join(LABELS)} |\n{'|---' * 5}|\n| {' | '.join(PARTS)} |",
    "a table of fixes": PLAIN.replace(
        f"- {F1} (G1).\n- {F2} (G2).", f"| Id | Fix | Closes |\n|--|--|--|\n| F1 | {F1} | G1 |\n| F2 | {F2} | G2 |"
    ),
    "rules between the parts": written(gap="\n\n---\n\n"),
    "a design document": f"# Billing\n\n## Current state\n\nOld.\n\n## Problem\n\nSlow.\n\n## Proposal\n\nBelow.\n\n"
    f"{written(title=f'## {TITLE}', label='### {}')}\n\n## Rollout\n\n- Monday\n- Tuesday",
    "a background heading": written(title=f"# {TITLE}\n\n## Background\n\nAudit found it.", label="## {}"),
    "a bug report above": written(title=f"# {TITLE}\n\nExpected: 10.00\nActual: 10.01\nFix: unknown"),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_brief_is_found_in_whatever_carried_it(carrier):
    assert_is_the_brief(CARRIERS[carrier])


@pytest.mark.parametrize(
    ("carrier", "words"),
    [
        ("mail", ["Hi team,", "On Monday", "Thanks,\nBilling"]),
        ("commit trailers", ["Fixes: #12", "Signed-off-by"]),
        ("a design document", ["# Billing", "Old.", "Slow.", "## Rollout", "- Tuesday"]),
        ("a bug report above", ["Expected: 10.00", "Fix: unknown"]),
        ("fenced in a chat", ["Here is", "Shall I"]),
    ],
)
def test_text_around_the_block_is_kept_as_background(carrier, words):
    background = contract_from(CARRIERS[carrier]).background
    assert [word for word in words if word not in background] == []


@pytest.mark.parametrize("between", ["\n", "\n\n", "\n\n---\n\n"])
@pytest.mark.parametrize("second", [PLAIN, TIGHT, written(label="## {}", title=f"# {TITLE}"), CARRIERS["one line"]])
@pytest.mark.parametrize("first", [PLAIN, CARRIERS["another order"], written(label="- **{}:**", marker="  - ")])
def test_briefs_in_one_file_may_differ_in_style(first, second, between):
    report = check(first + between + second)
    assert report.problems == []
    assert report.briefs == [contract_from(first), contract_from(second)]


def test_other_scripts_pass_through_unchanged():
    brief = contract_from(
        "合計を一度だけ丸める\nSPEC：合計は一度だけ丸める。\nCURRENT：يتم تقريب كل سطر\n"
        "GAP：\n・Счёт неточен\n・円に小数がある\n"
        "FIXES：\n・税の後で丸める（G1、G2）。\nOUT OF SCOPE：なし"
    )
    assert (brief.title, brief.current) == ("合計を一度だけ丸める", "يتم تقريب كل سطر")
    assert [gap.text for gap in brief.gaps] == ["Счёт неточен", "円に小数がある"]
    assert (brief.fixes[0].text, brief.fixes[0].gaps) == ("税の後で丸める。", ("G1", "G2"))
    assert brief.out_of_scope == ()


@pytest.mark.parametrize("hint", ["What should happen?", "Expected: one a line", "List them here"])
def test_the_hints_of_an_issue_template_are_neither_labels_nor_items(hint):
    brief = assert_is_the_brief(written(label=f"### {{}}\n\n<!-- {hint} -->\n"))
    assert brief.as_text().count(f"<!-- {hint} -->") == len(LABELS)


def test_a_bare_number_in_brackets_links_only_a_gap_that_nothing_else_covers():
    brief = contract_from(written(fixes=["Retry (3) times (G1)", "Use the minor unit (2)"]).replace("(G3)", "(3)"))
    assert [item.gaps for item in brief.fixes + brief.out_of_scope] == [("G1",), ("G2",), ("G3",)]
    assert check(brief.as_text()).briefs == [brief]
    brief = contract_from(written().replace("(G3)", "(G3)\n- More retries (2)"))
    assert brief.out_of_scope[1].gaps == ()
