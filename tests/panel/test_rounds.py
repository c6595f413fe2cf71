"""Every review ends in a merge or a question."""

import pytest

from tests.panel.moves import answers, finding, finds, overrule, stances
from tests.support.instance import AUTO, BRIEF

CRASH, LEAK = finding("It crashes when empty."), finding("The token is logged.", kind="security")
DISPUTES = {"fix": answers("disputed", "The caller checks for that.", "R1")}


def test_a_finding_keeps_its_id_and_the_next_review_sees_the_answer_and_the_repair(trident, origin):
    argus = {
        "review:1": finds(CRASH),
        "review:2": finds(finding("Blank input is as bad as before.", line=2, repeats="R1")),
        "review:3": finds(settled=[{"finding": "R1", "evidence": "Both are guarded."}]),
    }
    run = trident.run(origin, {"fix": answers("fixed", "Added a guard.", "R1", "R99")}, argus, **AUTO)
    run.merges()

    [thread] = run.get("/receipt")["findings"]
    assert (thread["id"], thread["state"], thread["line"]) == ("R1", "settled", 2)
    assert stances(thread) == ["raised", "passed", "fixed", "raised", "passed", "fixed", "cleared"]
    since, _, still_open = run.attempts("review")[2]["input"].partition("# Since the last")[2].partition("## R1")
    assert "\n round 1\n+again\n" in since
    assert "Added a guard." in still_open


def test_an_upheld_dispute_goes_to_a_person_whose_overruling_is_on_the_receipt(trident, origin):
    run = trident.run(origin, DISPUTES, {"review": finds(CRASH)}, **AUTO)

    subject = run.asks("stuck")["subject"]
    assert (subject["cause"], run["round"], origin.branches()) == ("dispute", 2, ["main"])
    assert {CRASH["text"], "The caller checks for that."} <= {it["text"] for it in subject["findings"][0]["history"]}
    overrule(run, expect=422)
    overrule(run, "R1", "R2", expect=422)
    overrule(run, "R1", message="It cannot be empty.")
    assert [flag["kind"] for flag in run.decide("merge")["subject"]["flags"]] == ["overruled"]
    run.merges()

    receipt = run.get("/receipt")
    [ruling] = [each for each in receipt["decisions"] if each["action"] == "overrule"]
    assert (ruling["by"], ruling["overruled"]) == ("admin", subject["findings"])
    assert (receipt["findings"][0]["state"], len(run.attempts("review"))) == ("overruled", 4)
    assert "admin overruled R1: “It cannot be empty.”" in trident.api.get(f"/runs/{run.id}/receipt.md").text


def test_new_findings_in_every_round_reach_a_person_after_three(trident, origin):
    texts = ["It crashes when empty.", "The lock leaks.", "Dates overflow.", "Totals drift."]
    argus = {f"review:{number}": finds(finding(text, line=number)) for number, text in enumerate(texts, 1)}
    run = trident.run(origin, argus=argus, **AUTO)

    subject = run.decide("stuck", "retry")["subject"]
    assert (subject["cause"], [each["id"] for each in subject["findings"]]) == ("stalled", ["R3"])
    run.merges()
    assert run["round"] == 5


@pytest.mark.long
def test_blockers_that_fall_need_no_person(trident, origin):
    many = [finding("Totals drift.", kind="data_loss"), LEAK, CRASH]
    run = trident.run(origin, argus={f"review:{number + 1}": finds(*many[number:]) for number in range(3)}, **AUTO)
    run.merges()
    assert [each["state"] for each in run.get("/receipt")["findings"]] == ["settled"] * 3


@pytest.mark.long
def test_a_reviewer_that_never_yields_is_put_to_a_person_again_two_rounds_after_a_retry(trident, origin):
    run = trident.run(origin, {"fix": {}}, {"review": finds(CRASH)}, **AUTO)
    run.decide("stuck", "retry")
    assert [each["id"] for each in run.asks("stuck")["subject"]["findings"]] == ["R1"]
    assert run["round"] == 5


def test_overruling_one_finding_leaves_the_other_standing(trident, origin):
    argus = {"review:1": finds(CRASH, LEAK), "review:2": finds(CRASH)}
    run = trident.run(origin, argus=argus, max_rounds=1, **AUTO)
    overrule(run, "R1")

    run.decide("merge")
    run.merges()
    still_open, _, overruled = run.attempts("fix")[0]["input"].partition("# Overruled findings")
    assert (LEAK["text"] in still_open, CRASH["text"] in still_open, CRASH["text"] in overruled) == (True, False, True)


def test_an_overruling_does_not_cover_words_that_the_person_never_saw(trident, origin):
    worse = finding("It now crashes on every input.", repeats="R1")
    run = trident.run(origin, argus={"review:1": finds(CRASH), "review:2": finds(worse)}, max_rounds=1, **AUTO)
    overrule(run, "R1")
    run.decide("merge", "request_changes", "Tidy it")

    [thread] = run.asks("stuck")["subject"]["findings"]
    assert (thread["id"], thread["state"], thread["text"]) == ("R1", "open", worse["text"])


@pytest.mark.long
def test_a_person_who_sides_with_the_reviewer_sends_it_back_to_forge(trident, origin):
    forge = {"fix:2": DISPUTES["fix"]}
    run = trident.run(origin, forge, {"review:1": finds(CRASH), "review:2": finds(CRASH)}, **AUTO)
    run.decide("stuck", "retry")
    run.merges()
    assert "A person read both sides" in run.attempts("fix")[1]["input"]


@pytest.mark.long
def test_a_card_is_void_once_the_contract_changes_and_a_failing_check_cannot_be_overruled(trident, origin):
    run = trident.run(origin, argus={"review": finds(CRASH)}, max_rounds=1, **AUTO)
    card = run.asks("stuck")
    run.configure(checks={"tests": "grep -q never work.txt || ! test -f work.txt"})
    trident.api.put(f"/runs/{run.id}/brief", json={"brief": BRIEF.replace("a line", "one line")}).raise_for_status()

    trident.post(f"/decisions/{card['id']}", {"action": "overrule", "findings": ["R1"]}, 409)
    overrule(run, "R1", expect=422)
