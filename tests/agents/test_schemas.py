import json

import pytest

from briefs.drafting import DraftResult
from briefs.issues.results import TriageResult
from briefs.roadmaps.results import Design, Founding, Interview, Proposal
from briefs.routines.audits import AuditResult
from tests.support.model_server import strict_problems
from trident.agents.alignment import Alignment
from trident.agents.kinds.codex_config import strict_schema
from trident.agents.parts import PlanOrSplit
from trident.agents.schemas import MAX_RESULT_BYTES, BuildResult, Malformed, PlanResult, ReviewResult, parse_result
from trident.github.reviews.job import PullResult
from trident.onboarding.repair import RepairResult

STEP = {"text": "Edit it", "fixes": ["F1"], "files": ["a.py"]}


def ruling(fix="F1", met=True):
    return {"id": fix, "met": met, "evidence": "a.py:3"}


def review(*findings, met=True):
    return parse_result(ReviewResult, {"fixes": [ruling(met=met)], "findings": list(findings)}, ["F1"])


def test_the_smallest_results_are_valid_and_unknown_keys_are_ignored():
    assert parse_result(PlanResult, {"summary": "s", "steps": [STEP], "mood": 1}, ["F1"]).steps[0].files == ["a.py"]
    assert parse_result(BuildResult, {"summary": "s"}, ["F1"]).proofs == []
    assert review().passed


def test_a_plan_may_ask_instead_of_listing_steps():
    plan = parse_result(PlanResult, {"summary": "s", "questions": [{"text": "Which?"}]}, ["F1"])
    assert (plan.steps, plan.questions[0].text) == ([], "Which?")


@pytest.mark.parametrize("kind", ["crash", "data_loss", "security", "conformance"])
def test_a_serious_finding_blocks_even_when_every_fix_is_met(kind):
    assert not review({"kind": kind, "text": "Bad"}).passed


def test_a_note_does_not_block_but_an_unmet_fix_does():
    assert review({"kind": "note", "file": None, "line": None, "text": "Hm"}).passed
    assert not review(met=False).passed


@pytest.mark.parametrize("line", [0, -1, 10**30])
def test_an_impossible_line_is_dropped_and_its_finding_kept(line):
    [finding] = review({"kind": "crash", "file": "a.py", "line": line, "text": "Bad"}).findings
    assert (finding.line, finding.blocks) == (None, True)


@pytest.mark.parametrize(
    ("schema", "data", "cause"),
    [
        (ReviewResult, {"fixes": [ruling(met="yes")], "findings": []}, "fixes.0.met"),
        (ReviewResult, {"fixes": [ruling(met=1)], "findings": []}, "fixes.0.met"),
        (ReviewResult, {"fixes": [ruling()]}, "findings: Field required"),
        (ReviewResult, {"fixes": [ruling()], "findings": None}, "findings"),
        (ReviewResult, {"fixes": [ruling()], "findings": [{"kind": "bug", "text": "t"}]}, "findings.0.kind"),
        (ReviewResult, {"fixes": [], "findings": []}, "no ruling on F1"),
        (ReviewResult, {"fixes": [ruling(met=False), ruling()], "findings": []}, "more than one ruling on F1"),
        (ReviewResult, {"fixes": [ruling(), ruling("F9")], "findings": []}, "no fix F9"),
        (PlanResult, {"summary": "s", "steps": []}, "needs steps or questions"),
        (PlanResult, {"summary": "s", "steps": [{**STEP, "fixes": ["F9"]}]}, "no fix F9"),
        (BuildResult, {"summary": "s", "proofs": [{"fix": "F9" * 5000, "test": "t"}]}, "no fix F9"),
        (BuildResult, {"summary": 3}, "summary"),
        (BuildResult, ["summary"], "not a JSON object"),
        (BuildResult, {"summary": "x" * MAX_RESULT_BYTES}, "limit of 256 KB"),
    ],
)
def test_a_malformed_result_is_refused_with_its_cause(schema, data, cause):
    with pytest.raises(Malformed, match=cause) as refusal:
        parse_result(schema, data, ["F1"])
    assert len(str(refusal.value)) < 300


def test_a_bottomless_result_is_refused():
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(Malformed, match="nested too deeply"):
        parse_result(BuildResult, {"summary": "s", "extra": nested}, [])


def test_text_that_a_database_would_refuse_is_replaced():
    [finding] = review(json.loads(r'{"kind": "note", "text": "a\u0000b\ud800c\ud83d\ude00"}')).findings
    assert finding.text == "a\ufffdb\ufffdc😀"


def test_a_stored_result_loads_again_without_the_contract():
    assert ReviewResult.model_validate(review().model_dump()) == review()


@pytest.mark.parametrize(
    "schema",
    [
        *(PlanResult, PlanOrSplit, BuildResult, ReviewResult, Alignment, PullResult, RepairResult),
        *(DraftResult, TriageResult, Proposal, Interview, Founding, Design, AuditResult),
    ],
)
def test_the_schema_for_codex_follows_the_strict_rules(schema):
    assert list(strict_problems(schema.model_json_schema()))
    assert list(strict_problems(strict_schema(schema.model_json_schema()))) == []


def test_a_strict_schema_keeps_a_property_named_default_and_leaves_references_bare():
    strict = strict_schema({"properties": {"default": {"$ref": "#/$defs/A", "description": "d", "default": {}}}})
    assert strict["properties"] == {"default": {"description": "d", "anyOf": [{"$ref": "#/$defs/A"}]}}
