"""Stacks and trains, where GitHub makes the merge commits."""

import pytest

from tests.pulls.stage import Stage
from tests.support.instance import eventually
from tests.train.changes import changed, forge, landed, own_files, rests_on, submit
from tests.train.test_train import SLOW, approve

pytestmark = pytest.mark.long


def test_a_childs_pull_request_is_based_on_its_parents_branch_and_outlives_it(connect, repo):
    stage = Stage(connect(forge(own_files("ab")), plan_gate="auto", ci_grace=0), repo)
    parent = submit(stage.trident, stage.project, "a")
    child = submit(stage.trident, stage.project, "b", parent)
    card, pull = child.asks("merge"), stage.pull_of(child)
    assert pull.base == parent["branch"]

    parent.decide("merge")
    assert rests_on(child, parent.merges())["id"] == card["id"]
    assert (pull.base, pull.is_open, pull.head) == ("main", True, child["head"])
    assert parent["branch"] not in stage.repo.heads()

    child.decide("merge")
    assert changed(stage.repo.git, child.merges()) == ["b.txt"]
    assert (len(stage.pulls), len(child.attempts("review")), child["pull_request"]["notes"]) == (2, 2, [])


def test_the_pull_request_of_a_parked_child_is_retargeted_before_its_base_is_deleted(connect, repo):
    stage = Stage(connect(forge(own_files("ab")), plan_gate="auto", ci_grace=0), repo)
    parent = submit(stage.trident, stage.project, "a")
    child = submit(stage.trident, stage.project, "b", parent)
    child.decide("merge", "park")
    parent.decide("merge")
    parent.merges()

    pull = stage.pull_of(child)
    assert (pull.base, pull.is_open, child["state"]) == ("main", True, "parked")
    assert parent["branch"] not in stage.repo.heads()


def test_a_tree_that_passed_in_the_train_is_not_checked_again_on_githubs_commit(connect, repo):
    checks = {"tests": SLOW.replace("sleep 1", "sleep 4")}
    stage = Stage(connect(forge(own_files("abc")), plan_gate="auto", ci_grace=0, checks=checks), repo)
    runs = [submit(stage.trident, stage.project, name) for name in "abc"]
    cards = [run.asks("merge") for run in runs]
    stage.push("main", {"theirs.txt": "x\n"})
    approve(stage.trident, cards)

    assert [run.merges() for run in runs] == landed(stage.repo.git, 3)
    assert [len(run.attempts("check")) for run in runs] == [2, 2, 2]


def test_a_resumed_parent_does_not_wait_for_the_place_that_its_child_holds(connect, repo):
    stage = Stage(connect(forge(own_files("ab")), plan_gate="auto", ci_grace=0), repo)
    parent = submit(stage.trident, stage.project, "a")
    child = submit(stage.trident, stage.project, "b", parent)
    child.decide("merge")
    parent.stop()
    eventually(lambda: parent["pull_request"]["state"] == "closed", parent.__repr__)
    parent.configure(max_pull_requests=1)
    parent.resume()

    parent.decide("merge")
    assert [parent.merges(), child.merges()] == landed(stage.repo.git, 2)


def test_a_child_asks_before_it_lands_without_a_parent_that_was_merged_elsewhere(connect, repo):
    stage = Stage(connect(forge(own_files("ab")), plan_gate="auto", ci_grace=0), repo)
    parent = submit(stage.trident, stage.project, "a")
    child = submit(stage.trident, stage.project, "b", parent)
    child.asks("merge")
    before = stage.repo.git.tip("main")
    stage.push("release", {"VERSION": "1"}, start="main")
    stage.edit(pull := stage.pull_of(parent), base="release")
    stage.merge_by_hand(pull)
    rests_on(child, before)
    child.decide("merge")

    assert "was merged into release" in child.asks("stuck")["subject"]["summary"]
    assert stage.repo.git.tip("main") == before
    child.decide("stuck", "retry")
    assert child.merges() == stage.repo.git.tip("main")
