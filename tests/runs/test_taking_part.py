"""People pushing to a run, taking it over, steering, pausing and reverting."""

import pytest

from tests.support.instance import AUTO, Run, eventually


def push_to(run, repo, files, on="main"):
    repo.git("fetch", "origin")
    repo.git("switch", "--force-create", run["branch"], f"origin/{on}")
    commit = repo.commit(files)
    repo.git("push", "origin", "HEAD")
    return commit


def test_a_push_replaces_the_open_card_once_it_is_checked_and_reviewed(trident, repo, origin):
    run = trident.run(origin, plan_gate="auto")
    card = run.asks("merge")
    theirs = push_to(run, repo, {"theirs.txt": "x\n"}, on=run["branch"])

    eventually(lambda: run.open_decision() != card)
    assert run.asks("merge")["subject"]["head"] == theirs
    assert [each["commit"] for each in run.attempts("check", "review")[3:]] == [theirs] * 3
    trident.post(f"/decisions/{card['id']}", {"action": "approve"}, 409)
    run.decide("merge")
    run.merges()
    assert "theirs.txt" in origin.files()


@pytest.mark.parametrize(
    ("name", "content"), [("theirs.txt", "x\n"), ("work.txt", "\0binary")], ids=["clean", "conflict"]
)
def test_a_commit_pushed_while_forge_works_is_never_overwritten(trident, repo, origin, name, content):
    run = trident.run(origin, {"build": {"sh": "echo ours > work.txt", "wait": name}}, plan_gate="auto")
    run.waits_for(name)
    theirs = push_to(run, repo, {name: content})
    trident.signal(name)

    origin.git("merge-base", "--is-ancestor", theirs, run.asks("merge")["subject"]["head"])
    assert ["# Conflicts" in each["input"] for each in run.attempts("fix")] == [True] * (name == "work.txt")


def test_a_taken_run_does_nothing_until_it_is_handed_back_with_the_persons_work(trident, repo, origin):
    run = trident.run(origin, {"build": {"sh": "touch half", "wait": "never"}}, plan_gate="auto")
    run.waits_for("never")
    assert trident.post(f"/runs/{run.id}/take_over")["state"] == "taken"
    eventually(lambda: run.attempts("build")[0]["state"] == "stopped")
    assert "admin has taken this over" in run["waiting_on"]
    push_to(run, repo, {"theirs.txt": "x\n"})
    assert len(run.attempts()) == 2

    trident.post(f"/runs/{run.id}/hand_back")
    run.decide("merge")
    run.merges()
    assert origin.files() == ["README.md", "half", "theirs.txt"]


def test_a_push_is_no_way_round_the_plan_gate(trident, repo, origin):
    run = trident.run(origin, merge_gate="auto")
    run.asks("plan")
    trident.post(f"/runs/{run.id}/take_over")
    push_to(run, repo, {"theirs.txt": "x\n"})
    trident.post(f"/runs/{run.id}/hand_back")
    run.decide("plan")
    run.merges()
    assert origin.files() == ["README.md", "theirs.txt", "work.txt"]


def test_a_message_goes_to_the_next_attempt_and_interrupts_none(trident, origin):
    run = trident.run(origin, {"plan": {"wait": "steer"}}, **AUTO)
    run.waits_for("steer")
    trident.post(f"/runs/{run.id}/messages", {"message": "Mind the header"})
    trident.signal("steer")
    run.merges()
    assert ["Mind the header" in each["input"] for each in run.attempts("plan", "build")] == [False, True]


def test_while_everything_is_paused_work_is_saved_but_nothing_goes_on(own_trident, origin):
    run = own_trident.run(origin, {"build": {"sh": "touch work.txt", "wait": "go"}}, **AUTO)
    run.waits_for("go")
    assert own_trident.client("teammate").put("/pause", json={"paused": True}).status_code == 403
    own_trident.api.put("/pause", json={"paused": True})
    own_trident.signal("go")
    eventually(lambda: run["waiting_on"] == "admin has paused everything.")
    assert [each["state"] for each in run.attempts()] == ["done", "done"]

    own_trident.api.put("/pause", json={"paused": False})
    run.merges()


@pytest.mark.parametrize("later", ["other.txt", "work.txt"])
def test_a_revert_is_a_run_with_the_same_gates(trident, repo, later):
    run = trident.run(repo, {"fix": {"sh": "git rm -qf work.txt"}}, **AUTO)
    run.merges()
    repo.commit({later: "later\n"})
    run.configure(plan_gate="human", merge_gate="human")

    revert = Run(trident, trident.post(f"/runs/{run.id}/revert", expect=201)["id"])
    assert trident.post(f"/runs/{run.id}/revert", expect=201)["id"] == revert.id
    trident.post(f"/runs/{revert.id}/revert", expect=409)
    revert.decide("plan")
    revert.decide("merge")
    revert.merges()
    assert repo.files() == ["README.md", *({later} - {"work.txt"})]
    assert len(revert.attempts("build", "fix")) == (later == "work.txt")
    assert revert.get("/receipt")["reverts"] == run.id


def test_the_decision_with_more_fixes_behind_it_comes_first(trident, origin):
    project = trident.project(origin)
    two = "Two\nSPEC: Both.\nCURRENT: None.\nGAP: All.\nFIXES:\n- Add a.txt.\n- Add b.txt.\nOUT OF SCOPE: none"
    first, second, larger = (trident.submit(project, *brief).asks("plan")["id"] for brief in ([], [], [two]))
    order = [each["id"] for each in trident.api.get("/decisions").json()["items"]]
    assert [each for each in order if each in (first, second, larger)] == [larger, first, second]
