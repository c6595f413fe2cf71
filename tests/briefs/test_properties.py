"""Laws that hold for any text."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefs.block import check
from trident.pipeline.contract import Contract, Gap, Item

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

LABELS = ["SPEC:", "CURRENT:", "GAP:", "FIXES:", "OUT OF SCOPE:"]
MARKS = "\n|\n|\n|\n\n| | |  |    |\t|- |* |1. |2. |a) |> |# |## |```|~~~|`|**|_|---|===|\\|:|.|,|;|(|)|[ ] |<b>|：|§ 4"
PHRASES = (
    "(G1)|(G2, G7)|G1|G1: |F1: |O1 |F1 (closes G1): |gap 2|none|TODO|Title: |BACKGROUND:|Notes:|Thanks,"
    "|Spec|fix:|## Gap|Expected:|SPEC § 1 says:|Fixes: #1|word|Word|word"
)
PIECES = [*LABELS, *MARKS.split("|"), *PHRASES.split("|"), "| ", "|---|"]
soup = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
noise = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3), max_size=10).map("".join)


def documents(filling):
    def assemble(texts):
        return texts[0] + "".join(f"\n{label} {text}" for label, text in zip(LABELS, texts[1:], strict=True))

    return st.lists(st.lists(filling, min_size=6, max_size=6).map(assemble), min_size=1, max_size=2).map("\n".join)


@st.composite
def contracts(draw):
    """Whatever a form could hold, once each field is trimmed."""
    field = soup.map(lambda text: "\n".join(line.rstrip() for line in text.strip().split("\n")))

    def ids(letter):
        return [f"{letter}{number}" for number in draw(st.lists(st.integers(1, 9), unique=True, max_size=3))]

    def items(letter):
        return [Item(id=id, text=draw(field), gaps=ids("G")) for id in ids(letter)]

    return Contract(
        title=draw(field).replace("\n", " ") or "Title",
        spec=draw(field),
        current=draw(field),
        gaps=[Gap(id=id, text=draw(field)) for id in ids("G")],
        fixes=items("F"),
        out_of_scope=items("O"),
        background=draw(field),
    )


@seeded
@given(contracts())
def test_any_contract_from_a_form_parses_back_unchanged(contract):
    assert check(contract.as_text()).briefs == [contract]


@seeded
@given(documents(noise) | noise)
def test_any_text_gives_clean_contracts_that_parse_back_unchanged(text):
    report = check(text)
    json.dumps(report.as_json(), ensure_ascii=False).encode()
    assert all(1 <= problem.line <= len(re.split("\r\n|\r|\n", text)) for problem in report.problems)
    for contract in report.briefs:
        assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", contract.as_text())
        assert check(contract.as_text()).briefs == [contract]


@seeded
@given(documents(soup))
def test_no_word_is_dropped(text):
    first, *rest = re.split("[Ww]ord", text)
    words = [f"word{'x' * count}q" for count in range(len(rest))]
    report = check(first + "".join(word + piece for word, piece in zip(words, rest, strict=True)))
    kept = "".join(contract.as_text() for contract in report.briefs)
    assert not report.briefs or [word for word in words if word not in kept] == []


@pytest.mark.long
@pytest.mark.parametrize("piece", [" ", "\n", "*", "(", "<", "```a\n", "> ", "| a ", "G1, ", "(G1-G9999)", "GAP: a"])
@pytest.mark.parametrize("label", ["", "SPEC:", "FIXES:"])
def test_a_full_size_run_of_one_piece_is_read_to_the_end(label, piece):
    block = "\n".join(f"{name} a{piece * (250_000 // len(piece)) if name == label else ''}b" for name in LABELS)
    assert check(block if label else f"{piece * (250_000 // len(piece))}\n{block}").briefs
