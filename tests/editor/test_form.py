from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefs.block import check
from briefs.editor.form import Entry, Form, NoForm, form_of
from briefs.editor.pins import Pin
from tests.editor.tabs import FEES

SAMPLES = sorted(
    path for path in (Path(__file__).parents[1] / "briefs/samples").glob("[a-z]*") if "two" not in path.name
)
AWKWARD = [
    "SPEC:",
    "GAP:",
    "OUT OF SCOPE: none",
    "- F2: x",
    "(G1)",
    "G7",
    "none",
    "```",
    "> q",
    "# h",
    "<x>",
    "語",
    "1.",
]

lines = st.lists(st.sampled_from([*AWKWARD, "fee", "The total."]), min_size=1, max_size=3).map(" ".join)
texts = st.lists(lines, max_size=3).map("\n".join)
pins = st.builds(Pin, path=st.just("a b.md"), heading=lines, commit=st.just("5d20f7b1c2d3"), words=texts)


def entries(letter):
    links = st.lists(st.sampled_from(["G1", "G2", "G9"]), unique=True, max_size=2 * (letter != "G"))
    return st.lists(st.tuples(texts, links), max_size=3).map(
        lambda items: [Entry(id=f"{letter}{n}", text=text, gaps=gaps) for n, (text, gaps) in enumerate(items, 1)]
    )


forms = st.builds(
    Form,
    title=st.just("") | lines,
    spec=st.tuples(st.lists(pins, max_size=2), texts).map(lambda both: [*both[0], *filter(None, both[1:])]),
    current=texts,
    gaps=entries("G"),
    fixes=entries("F"),
    out_of_scope=entries("O"),
    background=texts,
)


def read(text):
    return form_of(text, check(text))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(forms)
def test_any_form_however_unfinished_comes_back_from_its_text(form):
    assert read(form.as_text()) == form


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_the_form_of_a_text_prints_the_same_brief(sample):
    text = sample.read_text()
    assert check(read(text).as_text()).briefs == check(text).briefs


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Fees are wrong.", "has none"),
        (f"{FEES}\n{FEES}", "holds 2"),
        (FEES.replace("**Fixes", "".join(f"{n}. More\n" for n in range(4, 205)) + "**Fixes"), "200 items"),
    ],
    ids=["no labels", "two briefs", "too many items"],
)
def test_a_text_that_has_no_form_says_why(text, reason):
    with pytest.raises(NoForm, match=reason):
        read(text)
