import pytest

from briefs.issues.results import TriageResult
from tests.issues.tracker import plans
from trident.agents.kinds.codex_config import strict_schema
from trident.agents.schemas import Malformed, parse_result

PLAN = plans()["result"]["plan"]


def result(**parts):
    return parse_result(TriageResult, {"summary": "Read.", **parts}, [])


def fact(question, about="output"):
    return {"about": about, "question": question}


@pytest.mark.parametrize(
    "question", ["What should happen then?", "Would you prefer a warning?", "Do you want it on by default?"]
)
def test_a_choice_that_is_dressed_as_a_fact_goes_to_the_maintainers(question):
    found = result(facts=[fact(question)], plan=PLAN)
    assert (found.facts, [each.text for each in found.decisions], found.plan) == ([], [question], None)


def test_facts_come_first_and_carry_no_choice_along():
    found = result(facts=[fact("What did it print?"), fact("Should it print?")], decisions=[{"text": "Which?"}])
    assert ([each.question for each in found.facts], found.decisions) == (["What did it print?"], [])


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"facts": [fact("Which is better?", about="preference")]},
        {"plan": PLAN | {"contract": None}},
        {"plan": PLAN | {"steps": [{"text": "Do it.", "fixes": ["F9"], "files": []}]}},
    ],
)
def test_a_result_with_no_sound_outcome_is_a_breakdown(parts):
    with pytest.raises(Malformed):
        result(**parts)


def test_the_plan_that_a_model_is_asked_for_has_no_questions_of_its_own():
    assert "questions" not in str(strict_schema(TriageResult.model_json_schema())).replace(" questions", "")
