"""Approved changes, checked together and landed in order."""

import pytest

from tests.support.instance import eventually
from tests.train.changes import changed, forge, landed, own_files, submit, waits

long = pytest.mark.long
# Slow only at landing, where a commit's message has Trident's trailers.
SLOW = "if git log -1 | grep Trident-Run; then sleep 1; fi"


def at_their_cards(trident, repo, build, fix=None, check="true"):
    """The target moves on meanwhile, so that every candidate is a new tree."""
    project = trident.project(repo, forge(build, fix), plan_gate="auto", checks={"tests": f"{SLOW}; {check}"})
    runs = [submit(trident, project, name) for name in build]
    cards = [run.asks("merge") for run in runs]
    repo.commit({"theirs.txt": "x\n"})
    return runs, cards


def approve(trident, cards):
    for card in cards:
        trident.post(f"/decisions/{card['id']}", {"action": "approve"})


def passed(run):
    return {each["commit"] for each in run.attempts("check") if each["exit_code"] == 0}


def test_each_change_is_checked_once_on_those_ahead_and_they_land_in_the_order_of_approval(trident, repo):
    runs, cards = at_their_cards(trident, repo, own_files("abc"))
    approve(trident, cards[::-1])

    assert [run.merges() for run in runs][::-1] == landed(repo, 3)
    checks = [run.attempts("check") for run in runs]
    assert [[each["commit"] for each in own[1:]] for own in checks] == [[run["merge_commit"]] for run in runs]


@long
def test_one_that_breaks_with_a_change_ahead_goes_to_forge_and_the_rest_land_without_it(trident, repo):
    check = "test ! -f a.txt || test ! -f b.txt"
    (a, b, c, d), cards = at_their_cards(trident, repo, own_files("abcd"), {"b": "mv b.txt b2.txt"}, check)
    approve(trident, cards)

    assert [run.merges() for run in (a, c, d)] == landed(repo, 3)
    assert all(run["merge_commit"] in passed(run) and run["round"] == 1 for run in (a, c, d))
    assert b.decide("merge")["id"] != cards[1]["id"]
    assert changed(repo, b.merges()) == ["b2.txt"]


@long
def test_all_are_checked_at_once_and_stopping_the_first_takes_its_change_out_of_the_others(trident, repo):
    first_hangs = "if [ -f theirs.txt ] && [ ! -f b.txt ]; then sleep 600; fi"
    (a, b, c), cards = at_their_cards(trident, repo, own_files("abc"), check=first_hangs)
    approve(trident, cards)
    states = [["done", "running"], ["done", "done"], ["done", "done"]]
    eventually(lambda: [[each["state"] for each in run.attempts("check")] for run in (a, b, c)] == states, c.__repr__)
    waits(b, f"In the merge train, behind run {a.id}.")
    a.stop()

    assert [b.merges(), c.merges()] == landed(repo, 2)
    assert repo.files() == ["README.md", "b.txt", "c.txt", "theirs.txt"]


@long
def test_a_change_behind_new_rules_is_checked_by_them(trident, repo):
    build = {"a": """printf '[checks]\\ntests = "test ! -f b.txt"\\n' > trident.toml""", "b": "touch b.txt"}
    repo.commit({"trident.toml": f'[checks]\ntests = "{SLOW}"\n'})
    project = trident.project(repo, forge(build, {"b": "mv b.txt b2.txt"}), plan_gate="auto", checks=None)
    a, b = (submit(trident, project, name) for name in build)
    cards = [a.asks("merge"), b.asks("merge")]
    repo.commit({"theirs.txt": "x\n"})
    approve(trident, cards)

    a.merges()
    assert b.asks("merge")["id"] != cards[1]["id"]
    assert (repo.tip(), b["round"]) == (a["merge_commit"], 2)


@long
def test_a_conflict_is_a_real_merge_for_forge_and_holds_up_no_other_change(trident, repo):
    repo.commit({"gone.txt": "old\n", "logo.bin": "\0old"})
    build = {
        "a": r"echo a > x.txt; rm gone.txt; printf '\0a' > logo.bin",
        "b": r"echo b > x.txt; echo b >> gone.txt; printf '\0b' > logo.bin",
        "c": "touch c.txt",
    }
    resolve = "git status --short > /tmp/s; git checkout --theirs logo.bin; git rm -q gone.txt; echo ab > x.txt"
    fix = {"b": f"set -e; {resolve}; grep -E '^(AA|U.) ' /tmp/s > seen.txt; git add -A; git commit -q --no-edit"}
    (a, b, c), cards = at_their_cards(trident, repo, build, fix)
    approve(trident, cards)

    assert [a.merges(), c.merges()] == landed(repo, 2)
    assert b.decide("merge")["id"] != cards[1]["id"]
    assert changed(repo, b.merges()) == ["seen.txt", "x.txt"]
    assert repo.show("seen.txt").splitlines() == ["UD gone.txt", "UU logo.bin", "AA x.txt"]
    assert len(b.attempts("review")) == 4


@long
def test_a_merge_that_forge_aborts_undoes_nothing_of_the_other_side(trident, repo):
    fix = [
        {"if": "The merge was abandoned", "sh": "git merge main; echo both > work.txt"},
        {"sh": "git merge --abort"},
    ]
    run = trident.run(repo, {"fix": fix}, plan_gate="auto")
    run.asks("merge")
    repo.commit({"work.txt": "theirs\n", "theirs.txt": "x\n"})
    run.decide("merge")

    run.decide("merge")
    assert changed(repo, run.merges()) == ["work.txt"]
    assert (repo.show("work.txt"), len(run.attempts("fix"))) == ("both", 2)


@long
def test_a_train_goes_on_after_a_crash(own_trident, repo):
    runs, cards = at_their_cards(own_trident, repo, own_files("abc"))
    approve(own_trident, cards)
    eventually(lambda: len(runs[-1].attempts("check")) == 2, runs[-1].__repr__)
    own_trident.kill()
    own_trident.start()

    assert [run.merges() for run in runs] == landed(repo, 3)
    assert all(run["merge_commit"] in passed(run) for run in runs)


@long
def test_a_path_that_has_become_protected_is_shown_to_a_person_before_it_lands(trident, repo):
    [run], cards = at_their_cards(trident, repo, own_files("a"))
    repo.commit({"trident.toml": 'protected_paths = ["a.txt"]\n'})
    run.configure(merge_gate="auto")
    approve(trident, cards)

    assert [flag["kind"] for flag in run.asks("merge")["subject"]["flags"]] == ["protected"]
    assert "a.txt" not in repo.files()
    run.decide("merge")
    assert run.merges() == repo.tip()


@long
def test_a_candidate_gets_the_services_that_the_targets_new_checks_need(trident, repo):
    repo.commit({"trident.toml": '[checks]\ntests = "true"\n'})
    run = trident.run(repo, plan_gate="auto", checks=None)
    run.asks("merge")
    service = '[services.store]\ncommand = "sleep 600"\nready = "true"\nenv = { STORE = "up" }\n'
    repo.commit({"trident.toml": f'[checks]\ntests = "printenv STORE"\n{service}'})
    run.decide("merge")

    assert run.merges() == repo.tip()
    assert [each["command"] for each in run.get("/receipt")["checks"]] == ["printenv STORE"]
