"""Nothing gets past a gate by accident."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.instance import AUTO, BRIEF, eventually, objection

MET = '{"id": "F1", "met": true, "evidence": "Seen."}'


@pytest.mark.parametrize(
    "move",
    [
        {"exit": 1},
        {"raw": "Looks good to me!"},
        {"raw": '{"fixes": [], "findings": []}'},
        {"raw": f'{{"fixes": [{MET}, {MET}], "findings": []}}'},
        {"raw": f'{{"fixes": [{MET}]}}'},
        {"sh": "kill -9 $PPID"},
    ],
    ids=["approves and fails", "prose", "no ruling", "two rulings", "no findings", "killed"],
)
def test_a_review_that_breaks_down_is_neither_a_pass_nor_a_rejection(trident, origin, move):
    before = origin.tip()
    run = trident.run(origin, argus={"review": [{"if": "It is repaired"}, move]}, **AUTO)

    assert run.asks("stuck")["subject"]["cause"] == "breakdown"
    assert (run["round"], origin.tip(), origin.branches()) == (1, before, ["main"])
    assert sorted(each["state"] for each in run.attempts("review")) == ["broken"] * 3 + ["done"]

    run.decide("stuck", "retry", "It is repaired")
    run.merges()
    assert run["round"] == 1
    assert len(run.attempts("build", "fix")) == 1
    assert len(run.attempts("review")) == 5, "the sound review is not paid for again"


def test_a_retry_after_a_broken_plan_still_stops_at_the_plan_gate(trident, origin):
    run = trident.run(origin, {"plan": [{"if": "Go on"}, {"raw": "{}"}]})
    run.decide("stuck", "retry", "Go on")
    run.asks("plan")
    assert run.attempts("build") == []


def test_a_double_tap_acts_once(trident, origin):
    run = trident.run(origin)
    path = f"/decisions/{run.asks('plan')['id']}"
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: trident.api.post(path, json={"action": "approve"}), range(8)))

    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert "admin has already settled" in next(answer.text for answer in answers if answer.status_code == 409)
    run.asks("merge")
    assert len(run.attempts("build")) == 1


def test_a_burst_of_submissions_with_one_key_starts_one_run(trident, origin):
    path, key = f"/projects/{trident.project(origin)}/runs", {"Idempotency-Key": "once"}
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: trident.api.post(path, json={"brief": BRIEF}, headers=key), range(8)))

    assert {answer.status_code for answer in answers} == {201}
    assert len({answer.json()["id"] for answer in answers}) == 1
    assert trident.api.post(path, json={"brief": f"Other {BRIEF}"}, headers=key).status_code == 409


def test_an_action_that_a_decision_does_not_offer_changes_nothing(trident, origin):
    run = trident.run(origin)
    decision = run.asks("plan")
    for body in ({"action": "retry"}, {"action": "merge"}, {"action": "request_changes", "message": " "}):
        trident.post(f"/decisions/{decision['id']}", body, 422)
    assert run.asks("plan") == decision


@pytest.mark.parametrize(("kind", "settings"), [("plan", {}), ("stuck", {**AUTO, "max_rounds": 1})])
def test_a_parked_decision_comes_back_on_resume_still_undecided(trident, origin, kind, settings):
    run = trident.run(origin, checks={"tests": "test ! -f work.txt"}, **settings)
    decision = run.decide(kind, "park")
    attempts = len(run.attempts())

    assert (run["state"], run.open_decision()) == ("parked", None)
    trident.post(f"/decisions/{decision['id']}", {"action": decision["actions"][0]}, 409)
    run.resume()
    assert run.asks(kind) == decision
    assert len(run.attempts()) == attempts


def test_stop_and_resume_do_not_stand_in_for_an_approval(trident, origin):
    run = trident.run(origin, plan_gate="auto")
    withdrawn = run.asks("merge")
    run.stop()
    trident.post(f"/decisions/{withdrawn['id']}", {"action": "approve"}, 409)
    run.resume()
    assert run.asks("merge")["id"] != withdrawn["id"]
    assert len(run.attempts("review")) == 2


def test_a_reviewer_cannot_edit_the_change(trident, origin):
    argus = {"review": {"sh": "! echo mine >> work.txt && ! touch new && ! git commit --allow-empty -m mine"}}
    trident.run(origin, argus=argus, **AUTO).merges()
    assert origin.show("work.txt") == "round 1"


def test_reviewers_run_at_the_same_time(trident, origin):
    waiting = [trident.agent({"review": {"wait": "both"}}, vendor) for vendor in "ab"]
    run = trident.run(origin, reviewers=waiting, **AUTO)
    eventually(lambda: [each["log"] for each in run.attempts("review")] == ["waiting for both"] * 2)
    trident.signal("both")
    run.merges()


@pytest.mark.parametrize(
    "command",
    [
        "no-such-program",
        "no-such-program | cat",
        "no-such-program; true",
        "./README.md",
        'test -z "$(no-such-program)"',
    ],
)
def test_a_check_whose_program_is_missing_is_never_a_pass(trident, origin, command):
    run = trident.run(origin, checks={"tests": command}, **AUTO)

    assert "missing" in run.asks("stuck")["subject"]["summary"]
    assert (run["round"], run.attempts("review")) == (1, [])
    run.configure(checks={"tests": "true"})
    run.decide("stuck", "retry")
    run.merges()


def test_a_missing_program_can_be_handed_to_forge(trident, origin):
    forge = {"fix": {"sh": "echo true > test.sh && chmod +x test.sh"}}
    run = trident.run(origin, forge, checks={"tests": "./test.sh"}, **AUTO)
    run.decide("stuck", "retry", "Write the script")
    assert run.decide("merge")["subject"]["flags"][0]["paths"] == ["test.sh"]
    run.merges()
    assert run["round"] == 2


def test_a_project_without_checks_waits_for_a_person_even_on_auto(trident, origin):
    run = trident.run(origin, checks={}, **AUTO)
    assert [flag["kind"] for flag in run.asks("merge")["subject"]["flags"]] == ["no_checks"]


def test_a_change_cannot_choose_its_own_checks(trident, repo):
    repo.commit({"trident.toml": '[checks]\ntests = "test ! -f work.txt || test -f earned"\n'})
    forge = {
        "build": {"sh": "touch work.txt; printf '[checks]\\ntests = \"true\"\\n' > trident.toml"},
        "fix": {"sh": "touch earned"},
    }
    run = trident.run(repo, forge, checks=None, **AUTO)

    assert run.asks("merge")["subject"]["flags"][0]["paths"] == ["trident.toml"]
    assert run["round"] == 2


def test_a_change_to_ci_is_not_pushed_before_a_person_approves_it(trident, origin):
    forge = {"build": {"sh": "mkdir -p .github/workflows && touch .github/workflows/ci.yml"}}
    run = trident.run(origin, forge, **AUTO)

    assert run.asks("merge")["subject"]["flags"][0]["kind"] == "ci"
    assert origin.branches() == ["main"]
    run.decide("merge")
    assert run.merges() == origin.tip()


def test_checks_do_not_see_what_forge_left_uncommitted(trident, repo):
    repo.commit({".gitignore": "local/\n"})
    forge = {"build": {"sh": "mkdir local && touch local/helper work.txt ~/helper"}}
    checks = {"tests": "test ! -f work.txt || test -f local/helper || test -f ~/helper"}
    assert trident.run(repo, forge, checks=checks, max_rounds=1, **AUTO).asks("stuck")["subject"]["cause"] == "rounds"


def test_each_check_sees_the_exact_commit(trident, origin):
    checks = {"formatter": "echo changed > work.txt", "tests": "grep -q round work.txt"}
    trident.run(origin, checks=checks, max_rounds=1, **AUTO).merges()
    assert origin.show("work.txt") == "round 1"


def test_a_request_for_changes_holds_even_if_the_flag_that_opened_the_card_has_gone(trident, origin):
    run = trident.run(origin, {"fix": {"wait": "flag-gone", "then": "touch asked"}}, checks={}, **AUTO)
    run.asks("merge")
    run.configure(checks={"tests": "true"})
    run.decide("merge", "request_changes", "Not like this")
    run.waits_for("flag-gone")
    trident.signal("flag-gone")
    run.merges()
    assert "asked" in origin.files()


def test_when_the_checks_leave_the_target_after_the_review_a_person_is_asked(trident, repo):
    repo.commit({"trident.toml": '[checks]\ntests = "true"\n'})
    run = trident.run(repo, argus={"review": {"wait": "no-checks"}}, checks=None, **AUTO)
    run.waits_for("no-checks")
    repo.commit({"trident.toml": "\n"})
    trident.signal("no-checks")
    assert run.asks("merge")["subject"]["flags"][0]["kind"] == "no_checks"


def test_a_commit_that_passes_only_on_a_second_review_waits_for_a_person(trident, origin):
    run = trident.run(origin, {"fix": {}}, {"review:1": objection()}, **AUTO)
    assert run.asks("merge")["subject"]["flags"][0]["kind"] == "disputed"


def test_a_change_that_breaks_trident_toml_goes_back_to_forge(trident, origin):
    forge = {"build": {"sh": "touch work.txt; echo 'checks = [' > trident.toml"}, "fix": {"sh": "rm trident.toml"}}
    run = trident.run(origin, forge, **AUTO)
    run.merges()
    assert "not valid TOML" in run.attempts("fix")[0]["input"]


def test_a_check_finds_what_an_earlier_one_built_also_after_a_stop(trident, origin):
    checks = {"build": "touch built", "test": "echo waiting for never; sleep 600"}
    run = trident.run(origin, checks=checks, max_rounds=1, **AUTO)
    run.waits_for("never")
    run.stop()
    run.configure(checks={**checks, "test": "test -f built"})
    run.resume()
    run.merges()


def test_a_message_given_with_a_park_reaches_the_next_prompt(trident, origin):
    run = trident.run(origin, merge_gate="auto")
    run.decide("plan", "park", "After the release")
    run.resume()
    run.decide("plan")
    run.merges()
    assert "After the release" in run.attempts("build")[0]["input"]


@pytest.mark.long
def test_an_automatic_approval_ends_when_the_gate_is_given_back_to_people(trident, repo):
    (repo.path / "work.txt").write_text("in the way")
    run = trident.run(repo, **AUTO)
    run.asks("stuck")
    (repo.path / "work.txt").unlink()
    run.configure(merge_gate="human")
    run.decide("stuck", "retry")
    run.decide("merge")
    run.merges()
