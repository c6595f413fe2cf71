"""The limits on what agents, checks and repositories give, and on lists, from both sides."""

import json
from types import SimpleNamespace

import pytest

from briefs.roadmaps.results import Proposal
from tests.pages.records import planned
from trident.accounts.models import Token
from trident.agents.output import json_object
from trident.agents.schemas import BuildResult, Malformed, ReviewResult, parse_result
from trident.jobs import leavings
from trident.jobs.collect import log_of
from trident.sandbox.output import Output
from trident.toml import parse_toml

EMPTY = len(json.dumps({"summary": ""}))


def review(findings):
    return {"fixes": [], "findings": [{"kind": "note", "text": "A note."}] * findings}


@pytest.mark.parametrize(
    ("most", "read", "says"),
    [
        (256 * 1024, lambda n: parse_result(BuildResult, {"summary": "x" * (n - EMPTY)}, []), "256 KB"),
        (500, lambda n: parse_result(ReviewResult, review(n), []), "at most 500"),
        (32, lambda n: parse_toml(".".join("a" * n) + " = 1"), "at most 32"),
        (32, lambda n: parse_toml("[" + " . ".join(['"a.b"'] * n) + "]"), "at most 32"),
        (32, lambda n: parse_toml("x = {y = 1, " + ".".join(["'a'"] * n) + " = 1}"), "at most 32"),
    ],
    ids=["a result", "findings", "a key", "a table's name", "a key in an inline table"],
)
def test_what_is_at_a_limit_is_read_and_what_is_past_it_is_refused_by_name(most, read, says):
    assert read(most)
    for size in (most + 1, most * 10):
        with pytest.raises((Malformed, ValueError), match=says):
            read(size)


def test_a_line_of_output_that_is_nested_too_deeply_is_no_result():
    lines = ['{"a":' * depth + "1" + "}" * depth for depth in (99, 100, 100_000)]
    assert [bool(json_object(line)) for line in lines] == [True, False, False]


@pytest.mark.parametrize(
    ("sizes", "kept"),
    [([1] * 51, 50), ([10 * 2**20, 10 * 2**20 + 1, 2**33], 1), ([10 * 2**20] * 5 + [1], 5)],
    ids=["files", "one file", "all files"],
)
def test_artifacts_past_a_limit_are_left_out_and_the_log_says_so(tmp_path, monkeypatch, sizes, kept):
    monkeypatch.setattr(leavings, "Artifact", SimpleNamespace)
    for number, size in enumerate(sizes):
        with (tmp_path / f"{number:02}").open("wb") as file:
            file.truncate(size)
    artifacts, note = leavings.gather(SimpleNamespace(artifacts_folder=""), tmp_path)
    assert [each.size for each in artifacts] == sizes[:kept]
    assert f"{len(sizes) - kept} artifacts left out" in note


@pytest.mark.long
def test_a_log_is_whole_up_to_its_limit_and_past_it_keeps_both_ends(tmp_path):
    attempt = SimpleNamespace(process=SimpleNamespace(folder=tmp_path), agent_kind="")
    head, tail = "h" * 32_000, "t" * 224_000
    assert log_of(attempt, Output(head + tail, "")) == head + tail
    assert log_of(attempt, Output(f"{head}x{tail}", "")) == f"{head}\n[… 1 characters left out …]\n{tail}"


@pytest.mark.long
def test_a_roadmap_has_at_most_fifty_milestones():
    def propose(number):
        after = {f"M{each + 1}": [] for each in range(number)}
        known = SimpleNamespace(after=after, open=[], sections=[])
        Proposal.model_construct(milestones=[], dropped=[], exempt=[]).require_fit(known)

    propose(50)
    with pytest.raises(ValueError, match="at most 50 milestones"):
        propose(51)


def test_the_digest_comes_in_pages_and_counts_everything(admin, new_run):
    cards = [planned(new_run()).pk for _ in range(3)]
    token = {"Authorization": f"Bearer {Token.objects.issue(admin.user, admin.user)[1]}"}
    pages = [admin.get(f"/api/v1/digest?limit=2&offset={offset}", headers=token).json() for offset in (0, 2)]

    assert [each["id"] for page in pages for each in page["decisions"]] == cards
    assert [(page["counts"]["decisions"], page["next_offset"]) for page in pages] == [(3, 2), (3, None)]
    page = admin.get("/digest?offset=2").text
    assert [f'"/decisions/{card}"' in page.partition('id="decisions"')[2] for card in cards] == [False, False, True]
    assert admin.get("/digest?offset=-1").status_code == 400
