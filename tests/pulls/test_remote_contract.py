"""What the pipeline may expect of any remote. Each test runs against plain git and against GitHub."""

from dataclasses import dataclass
from typing import Any

import pytest

from tests.pulls.stage import asks_again
from tests.support.instance import eventually


@dataclass
class Remote:
    """`git` is the repository behind it, and `push` is a person's push to one of its branches."""

    submit: Any
    git: Any
    push: Any


@pytest.fixture(params=["git", pytest.param("github", marks=pytest.mark.long)])
def remote(request, trident, repo, origin):
    def on_git(forge=None, **settings):
        project = trident.project(origin, forge, plan_gate="auto", **settings)

        def push(branch, files):
            repo.git("fetch", "origin", branch)
            repo.git("checkout", "--detach", "FETCH_HEAD")
            commit = repo.commit(files)
            repo.git("push", "origin", f"HEAD:{branch}")
            return commit

        return Remote(lambda: trident.submit(project), origin, push)

    def on_github(forge=None, **settings):
        stage = request.getfixturevalue("stage")(forge, **settings)
        return Remote(stage.submit, stage.repo.git, stage.push)

    return on_git if request.param == "git" else on_github


def test_only_the_approved_change_reaches_the_target_as_one_commit_and_its_branch_goes(remote):
    remote = remote()
    before, run = remote.git.tip("main"), remote.submit()
    run.asks("merge")
    assert (remote.git.tip("main"), remote.git.tip(run["branch"])) == (before, run["head"])
    approved = remote.git.tip(f"{run['head']}^{{tree}}")

    run.decide("merge")

    assert run.merges() == remote.git.tip("main") == run.get("/receipt")["merge_commit"]
    assert (remote.git.tip("main^{tree}"), remote.git.tip("main~")) == (approved, before)
    assert remote.git.branches() == ["main"]


def test_a_target_that_moved_is_checked_with_the_change_under_the_same_approval(remote):
    remote = remote()
    run = remote.submit()
    run.asks("merge")
    theirs = remote.push("main", {"other.txt": "Other."})

    run.decide("merge")

    run.merges()
    assert remote.git.tip("main~") == theirs
    assert len(run.attempts("check")) == 2


@pytest.mark.long
def test_a_conflict_goes_to_forge_and_needs_a_new_approval(remote):
    remote = remote({"fix": {"sh": "echo both > work.txt"}})
    run = remote.submit()
    run.asks("merge")
    theirs = remote.push("main", {"work.txt": "Theirs."})

    asks_again(run, run.decide("merge"))
    assert remote.git.tip("main") == theirs
    run.decide("merge")

    run.merges()
    assert remote.git.show("work.txt", "main") == "both"


@pytest.mark.long
def test_a_persons_commit_on_the_branch_is_kept_and_replaces_the_card(remote):
    remote = remote()
    run = remote.submit()
    card = run.asks("merge")

    theirs = remote.push(run["branch"], {"theirs.txt": "Theirs."})

    assert asks_again(run, card)["subject"]["head"] == theirs
    run.decide("merge")
    run.merges()
    assert {"theirs.txt", "work.txt"} <= set(remote.git.files("main"))


@pytest.mark.long
def test_nothing_is_pushed_that_fails_its_checks(remote):
    remote = remote(checks={"tests": "test ! -e work.txt"}, max_rounds=1)

    remote.submit().asks("stuck")

    assert remote.git.branches() == ["main"]


@pytest.mark.long
def test_a_stopped_run_keeps_its_branch_and_merges_once_resumed(remote):
    remote = remote()
    run = remote.submit()
    run.asks("merge")

    run.stop()
    eventually(lambda: (run["pull_request"] or {}).get("state") != "open")
    assert remote.git.tip(run["branch"]) == run["head"]
    run.resume()

    run.decide("merge")
    assert run.merges() == remote.git.tip("main")
