"""A failed check may be the change's, the target branch's, or nobody's."""

import pytest

from tests.proofs.stories import flags_of
from tests.support.instance import AUTO, eventually

RED = {"tests": "echo $((6 * 7)) broke; test ! -f broken"}
FLAKY = "test -f ~/tried || { touch ~/tried; false; }"


def test_a_check_that_passes_on_its_second_try_costs_no_round_and_is_flagged(trident, repo):
    run = trident.run(repo, checks={"tests": FLAKY}, **AUTO)

    assert flags_of(run.decide("merge")) == ["second_try"]
    run.merges()
    [check] = run.get("/receipt")["checks"]
    assert (check["passed"], check["second_try"], run["round"]) == (True, run.attempts("check")[1]["id"], 1)


@pytest.mark.long
def test_a_second_try_at_landing_takes_a_new_approval(trident, repo):
    run = trident.run(repo, checks={"tests": f"test ! -f theirs || {FLAKY}"}, plan_gate="auto")
    run.asks("merge")
    target = repo.commit({"theirs": ""})
    run.decide("merge")

    assert flags_of(run.asks("merge")) == ["second_try"]
    assert (repo.tip(), run["round"]) == (target, 1)


def test_a_red_target_is_one_decision_whose_brief_repairs_it(trident, repo):
    repo.commit({"broken": ""})
    repairs = {"if": "Repair the checks"}
    forge = {"build": [repairs | {"sh": "touch not-yet"}, {"sh": "mktemp -p . XXXX.txt"}], "fix": {"sh": "rm broken"}}
    project = trident.project(repo, forge, checks=RED, **AUTO)
    runs = [trident.submit(project), trident.submit(project)]

    decision, same = (run.asks("stuck") for run in runs)
    assert (decision["id"], decision["run"]) == (same["id"], None)
    assert "42 broke" in decision["subject"]["detail"]
    assert runs[0].get("/receipt")["checks"][0]["on_target"]

    trident.submit(project, decision["subject"]["brief"]).merges()
    eventually(lambda: all(run["state"] == "merged" for run in runs), runs[0].__repr__)
    assert [run["round"] for run in runs] == [1, 1]


@pytest.mark.long
def test_a_retry_tries_the_target_again_and_a_message_hands_it_to_forge(trident, repo):
    repo.commit({"broken": ""})
    run = trident.run(repo, {"fix": {"if": "without your change too", "sh": "rm broken"}}, checks=RED, **AUTO)
    first = run.decide("stuck", "retry")
    eventually(lambda: (run.open_decision() or first)["id"] != first["id"], run.__repr__)
    assert (run["round"], len(run.attempts("check"))) == (1, 8)

    run.decide("stuck", "retry", "Take the file out")
    run.merges()
    assert run["round"] == 2


@pytest.mark.long
def test_forge_answers_only_for_its_own_failure(trident, repo):
    repo.commit({"broken": ""})
    forge = {"build": {"sh": "touch work.txt mistake"}, "fix": {"sh": "rm mistake"}}
    run = trident.run(repo, forge, checks={**RED, "lint": "test ! -f mistake"}, **AUTO)

    assert run.asks("stuck")["subject"]["cause"] == "red_target"
    assert run["round"] == 2
    assert sum(each["name"] == "lint on main" for each in run.attempts("check")) == 1


@pytest.mark.long
def test_a_target_that_turns_red_before_landing_holds_the_run_and_keeps_its_approval(trident, repo):
    run = trident.run(repo, checks=RED, plan_gate="auto")
    run.asks("merge")
    repo.commit({"broken": ""})
    run.decide("merge")
    assert run.asks("stuck")["subject"]["cause"] == "red_target"

    repo.git("rm", "broken")
    repo.git("commit", "-m", "Repair")
    eventually(lambda: run["state"] == "merged", run.__repr__)
    assert (run["round"], len(run.attempts("review"))) == (1, 2)
