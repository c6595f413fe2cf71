"""Cutting a file into its briefs, and bundling briefs into a file."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefs.block import check
from briefs.block.bundles import MARKER, bundled
from briefs.block.pieces import pieces
from tests.briefs.test_properties import documents, noise
from tests.library.texts import DEFERRING, SAMPLES, titled

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
samples = st.sampled_from([path.read_bytes().decode() for path in SAMPLES])
TWO = f"{titled('First')}\n---\n\n{DEFERRING}"


def briefs_of(texts):
    return [brief for text in texts for brief in check(text).briefs]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(TWO, id="plain"),
        pytest.param("\ufeff" + TWO.replace("\n", "\r\n"), id="windows"),
        pytest.param(TWO.replace("\n", "\u2028"), id="soft breaks"),
        pytest.param(re.sub("(?m)^", "> ", TWO), id="quoted"),
        pytest.param(f"```\n{TWO}```\n", id="fenced"),
        pytest.param(f"Hello, two briefs follow.\n\n{TWO}\nThanks,\n", id="mail"),
    ],
)
def test_each_brief_reads_alone_as_it_did_in_its_file(text):
    found = list(pieces(text))
    assert [piece.report.ok for piece in found] == [True, True]
    assert briefs_of(piece.text for piece in found) == check(text).briefs


def test_a_piece_keeps_its_writers_own_spelling_and_knows_its_line():
    assert [(piece.line, piece.text) for piece in pieces(TWO)] == [
        (1, titled("First").strip()),
        (11, DEFERRING.strip()),
    ]


def test_a_bundle_keeps_apart_notes_an_open_fence_and_a_brief_that_quotes_the_marker():
    texts = ["Only a note", titled("Open") + "```", titled("Quoting") + f"\n```\n{MARKER}\n```", DEFERRING.strip()]
    assert [piece.text for piece in pieces(bundled(texts))] == texts
    report = check(bundled(texts))
    assert report.briefs == briefs_of(texts)
    assert [(problem.code, problem.line) for problem in report.errors] == [("no_brief", 3)]


@seeded
@given(st.lists(samples | documents(noise) | noise, max_size=4))
def test_a_bundle_parses_back_to_the_same_briefs(texts):
    assert check(bundled(texts)).briefs == briefs_of(texts)


@seeded
@given(st.lists(samples | documents(noise) | noise, max_size=3).map("\n".join))
def test_no_word_is_lost_in_the_cutting(text):
    kept = " ".join(piece.text for piece in pieces(text))
    assert len(list(pieces(text))) >= len(check(text).briefs)
    assert kept.lower().count("word") >= text.lower().count("word")
