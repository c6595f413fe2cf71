import pytest

from tests.batches.stage import brief, landed, of, part, writing
from tests.support.instance import AUTO, Run
from trident.agents.kinds.codex_config import strict_schema
from trident.agents.parts import PlanOrSplit
from trident.agents.schemas import Malformed, parse_result


def splitting(name, *parts):
    return of(name, result={"split": list(parts)})


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([part("a", "F1"), part("b", "F1")], "no part covers F2"),
        ([part("a", "F1", "F2"), part("b", "F2")], "part 1 covers every fix"),
        ([part("a", "F1", "F2")], "2 to 8 parts"),
        ([part("a", "F1"), part("b", "F2"), part("c")], "part 3 covers no fix"),
        ([part("a", "F1"), part("b", "F2", "F9")], "no fix F9"),
        ([part("a", "F1", after=[2]), part("b", "F2")], "only after the parts before it"),
        ([part("a", "F1") | {"fixes": []}, part("b", "F2")], "needs a gap and a fix"),
    ],
)
def test_a_split_is_refused_unless_its_parts_are_valid_and_cover_every_fix(parts, cause):
    with pytest.raises(Malformed, match=cause):
        parse_result(PlanOrSplit, {"summary": "Too large.", "split": parts}, ["F1", "F2"])


def test_codex_can_be_asked_for_a_split():
    assert "split" in strict_schema(PlanOrSplit.model_json_schema())["required"]


@pytest.mark.long
def test_a_split_needs_a_person_is_capped_and_whatever_waited_waits_for_every_part(trident, origin):
    plans = [
        splitting("whole", part("a", "F1"), part("rest", "F2")),
        splitting("rest", part("b", "F1"), part("c", "F1")),
        splitting("c", part("x", "F1"), part("y", "F1")),
    ]
    # The planner of a dependent is shown the contracts before it too.
    forge = {"plan": [of("later"), *plans], "build": writing("a", "b", "c", "later")}
    run = trident.run(origin, forge, brief=brief("whole", fixes=2), **AUTO)
    body = {"brief": brief("later"), "after": [run.id]}
    later = Run(trident, trident.post(f"/projects/{run.project}/runs", body, 201)["id"])

    assert [each["title"] for each in run.decide("plan")["subject"]["split"]] == ["Add a", "Add rest"]
    assert len(run.decide("plan")["subject"]["split"]) == 2
    run.merges()
    later.merges()
    assert landed(origin) == ["a", "b", "c", "later"]
    assert "O1: The README." in origin.git("log", "-1", "--format=%B", "main~3")


@pytest.mark.long
def test_a_build_that_runs_out_of_room_is_split_and_the_first_part_keeps_its_work(trident, origin):
    forge = {
        "plan": [{"if": "The build got nowhere", "result": {"split": [part("a", "F1"), part("b", "F2")]}}],
        "build": [of("whole", sh="echo begun > begun.txt", fault={"kind": "context"}), *writing("a", "b")],
    }
    run = trident.run(origin, forge, brief=brief("whole", fixes=2), **AUTO)
    assert run.decide("plan")["subject"]["split"]
    run.merges()
    assert landed(origin) == ["a", "b"]
    assert origin.files("main~1") == ["README.md", "a.txt", "begun.txt"]
