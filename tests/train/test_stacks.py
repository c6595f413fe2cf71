"""Runs that build on other runs' unmerged work."""

import pytest

from tests.pages.browsing import in_django
from tests.support.instance import BRIEF, Run, eventually
from tests.train.changes import changed, forge, landed, own_files, rests_on, submit, waits

long = pytest.mark.long
LINES = "seq 20 > lines.txt"


def stacked(trident, source, build=None, fix=None, **settings):
    """A parent and its child, both at their merge cards."""
    build = build or {"a": "echo a > a.txt", "b": "cp a.txt b.txt"}
    project = trident.project(source, forge(build, fix), **{"plan_gate": "auto"} | settings)
    parent = submit(trident, project, "a")
    child = submit(trident, project, "b", parent)
    parent.asks("merge")
    child.asks("merge")
    return parent, child


def test_a_child_is_built_on_its_unmerged_parent_and_lands_after_it_under_its_first_approval(trident, origin):
    before = origin.tip()
    parent, child = stacked(trident, origin)
    assert child.asks("merge")["subject"]["start"] == parent["head"]
    assert "+++ b/b.txt" in child.attempts("review")[0]["input"]
    assert "+++ b/a.txt" not in child.attempts("review")[0]["input"]

    child.decide("merge")
    waits(child, f"Waiting for run {parent.id} (“Record the work of a here”) to land.")
    assert origin.tip() == before

    parent.decide("merge")
    assert [parent.merges(), child.merges()] == landed(origin, 2)
    assert changed(origin, "main") == ["b.txt"]
    receipt = child.get("/receipt")
    assert (len(child.attempts("review")), len(receipt["reviews"]), len(receipt["decisions"])) == (2, 2, 2)
    assert origin.branches() == ["main"]


@long
def test_when_the_parent_changes_the_child_is_checked_again_and_keeps_its_reviews_and_card(trident, origin):
    build = {"a": LINES, "b": "sed -i s/^10$/ten/ lines.txt"}
    parent, child = stacked(trident, origin, build, {"a": "sed -i -e 1i0 -e s/^8$/eight/ lines.txt"})
    card = child.asks("merge")
    parent.decide("merge", "request_changes", "Start at 0")
    head = parent.asks("merge")["subject"]["head"]

    assert rests_on(child, head)["id"] == card["id"]
    assert (len(child.attempts("check")), len(child.attempts("review")), child["round"]) == (2, 2, 1)

    parent.decide("merge")
    assert rests_on(child, parent.merges())["id"] == card["id"]
    child.decide("merge")
    child.merges()
    assert {"0", "eight", "ten"} <= set(origin.show("lines.txt").split())


@long
def test_a_restack_that_changes_the_childs_own_diff_voids_its_reviews_and_approval(trident, origin):
    build = {"a": "echo a > a.txt", "b": "echo b | tee b.txt both.txt"}
    parent, child = stacked(trident, origin, build, {"a": "echo b > both.txt"})
    child.decide("merge")
    parent.decide("merge", "request_changes", "Add both.txt")
    parent.decide("merge")

    rests_on(child, parent.merges())
    assert (len(child.attempts("review")), origin.tip()) == (4, parent["merge_commit"])


@long
@pytest.mark.parametrize("trouble", ["conflict", "failing check"])
def test_a_child_that_the_parents_change_breaks_loses_its_card_and_goes_to_forge(trident, origin, trouble):
    change = "echo a > b.txt" if trouble == "conflict" else "touch strict"
    checks = {"tests": "test ! -f strict || ! grep -q loose b.txt"}
    build, fix = own_files("a") | {"b": "echo loose > b.txt"}, {"a": change, "b": "echo mended > b.txt"}
    parent, child = stacked(trident, origin, build, fix, checks=checks)
    card = child.asks("merge")
    parent.decide("merge", "request_changes", "More")

    assert rests_on(child, parent.asks("merge")["subject"]["head"])["id"] != card["id"]
    assert (child["round"], len(child.attempts("review"))) == (2, 4)
    assert trident.api.post(f"/decisions/{card['id']}", json={"action": "approve"}).status_code == 409


@long
@pytest.mark.parametrize("action", ["approve", "request_changes"])
def test_a_card_can_be_decided_while_its_run_is_being_checked_again(trident, origin, action):
    checks = {"tests": "if [ -f b.txt ] && [ -f slow ] && [ ! -f fixed ]; then sleep 3; fi"}
    parent, child = stacked(trident, origin, fix={"a": "touch slow", "b": "touch fixed"}, checks=checks)
    parent.decide("merge", "request_changes", "More")
    eventually(lambda: len(child.attempts("check")) == 2, child.__repr__)
    card = child.decide("merge", action, "Mend it")

    if action == "approve":
        waits(child, "to land")
    else:
        assert child.asks("merge")["id"] != card["id"]
        assert "Mend it" in child.attempts("fix")[0]["input"]


@long
def test_a_child_is_planned_early_and_a_stopped_parent_holds_only_its_dependents(trident, origin):
    project = trident.project(origin, forge(own_files("abcd")), merge_gate="auto")
    a = submit(trident, project, "a")
    b = submit(trident, project, "b", a)
    c, d = submit(trident, project, "c", b), submit(trident, project, "d")
    a.stop()
    for run in (b, c, d):
        run.decide("plan")

    d.merges()
    for run in (b, c):
        waits(run, f"Waiting for run {a.id} (“Record the work of a here”, which is stopped) to pass review.")
        assert run.attempts("build") == []
        assert "Record the work of a here" in run.attempts("plan")[0]["input"]
    a.resume()
    a.decide("plan")
    assert [run.merges() for run in (d, a, b, c)] == landed(origin, 4)


@long
def test_a_run_with_two_predecessors_builds_on_both(trident, origin):
    project = trident.project(origin, forge(own_files("ab") | {"c": "cat a.txt b.txt > c.txt"}), plan_gate="auto")
    a, b = submit(trident, project, "a"), submit(trident, project, "b")
    c = submit(trident, project, "c", a, b)
    for run in (c, b, a):
        run.decide("merge")

    assert c.merges() == origin.tip()
    assert (origin.show("c.txt"), changed(origin, "main"), len(c.attempts("review"))) == ("a\nb", ["c.txt"], 2)


@long
def test_predecessors_that_conflict_with_each_other_land_before_their_dependent_is_built(trident, origin):
    build = {"a": "echo a > x.txt", "b": "echo b > x.txt", "c": "cp x.txt c.txt"}
    project = trident.project(origin, forge(build, {"b": "echo ab > x.txt"}), plan_gate="auto")
    a, b = submit(trident, project, "a"), submit(trident, project, "b")
    c = submit(trident, project, "c", a, b)
    waits(c, "to land")

    for run in (a, b, b, c):
        run.decide("merge")
    c.merges()
    assert origin.show("c.txt") == "ab"


@long
def test_a_parents_rules_do_not_count_for_its_child_until_they_have_landed(trident, repo):
    repo.commit({"trident.toml": '[checks]\ntests = "echo strict"\n'})
    build = own_files("b") | {"a": "sed -i s/strict/lax/ trident.toml"}
    _, child = stacked(trident, repo, build, checks=None)
    assert [each["command"] for each in child.get("/receipt")["checks"]] == ["echo strict"]


@long
def test_a_run_stacked_on_a_change_to_ci_is_not_pushed_even_when_it_is_approved_itself(trident, origin):
    build = own_files("b") | {"a": "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml"}
    parent, child = stacked(trident, origin, build)
    child.decide("merge")
    waits(child, "to land")
    assert origin.branches() == ["main"]

    parent.decide("merge")
    assert child.merges() == origin.tip()


@long
def test_a_run_cannot_come_after_another_projects(trident, origin):
    other, project = trident.run(origin), trident.project(origin)
    trident.post(f"/projects/{project}/runs", {"brief": BRIEF, "after": [other.id]}, 422)


@long
def test_the_queue_puts_first_the_decision_that_most_work_waits_for(trident, origin):
    project = trident.project(origin)
    alone, first = submit(trident, project, "a"), submit(trident, project, "b")
    alone.asks("plan")
    submit(trident, project, "c", first)
    first.decide("plan", "request_changes", "Think again")
    first.asks("plan")

    queue = [each["run"] for each in trident.api.get("/decisions").json()["items"]]
    assert queue.index(first.id) < queue.index(alone.id)


@long
def test_a_run_stacked_on_an_outsiders_is_not_pushed_even_when_it_is_approved_itself(trident, origin):
    project = trident.project(origin, forge(own_files("ab")))
    parent = submit(trident, project, "a")
    parent.asks("plan")
    in_django(trident, f"from trident.jobs.models import Job; Job.objects.filter(pk={parent.id}).update(outsider=True)")
    child = submit(trident, project, "b", parent)
    for run in (parent, child):
        run.decide("plan")
    child.decide("merge")
    waits(child, "to land")
    assert origin.branches() == ["main"]

    parent.decide("merge")
    assert child.merges() == origin.tip()


@long
def test_what_was_taken_out_of_the_parent_is_not_pushed_in_the_childs_history(trident, origin):
    build = own_files("b") | {"a": f"echo {trident.home}/mine > a.txt"}
    parent, child = stacked(trident, origin, build, own_files("a"))
    assert origin.branches() == ["main"]
    parent.decide("merge", "request_changes", "Name no private folder")
    rests_on(child, parent.asks("merge")["subject"]["head"])

    assert len(origin.branches()) == 3
    assert "/mine" not in origin.git("log", "--all", "--patch")


@long
def test_an_approved_run_follows_its_reworked_parent_so_that_its_own_child_can_be_built(trident, origin):
    project = trident.project(origin, forge(own_files("abc"), {"a": "echo more >> a.txt"}), plan_gate="auto")
    a = submit(trident, project, "a")
    b = submit(trident, project, "b", a)
    b.decide("merge")
    waits(b, "to land")
    a.decide("merge", "request_changes", "More")
    a.asks("merge")

    c = submit(trident, project, "c", b)
    for run in (c, a):
        run.decide("merge")
    assert [run.merges() for run in (a, b, c)] == landed(origin, 3)
    assert len(b.attempts("review")) == 2


@long
@pytest.mark.parametrize("by", ["trident", "git"])
def test_a_child_whose_parent_was_reverted_asks_once_before_it_lands(trident, repo, by):
    parent, child = stacked(trident, repo, own_files("ab"))
    parent.decide("merge")
    rests_on(child, commit := parent.merges())
    if by == "git":
        repo.git("revert", "--no-edit", commit)
    else:
        revert = Run(trident, trident.post(f"/runs/{parent.id}/revert", expect=201)["id"])
        revert.decide("merge")
        revert.merges()

    child.decide("merge")
    assert f"run {parent.id}, which was reverted by {repo.tip()[:12]}" in child.asks("stuck")["subject"]["summary"]
    child.decide("stuck", "retry")
    child.merges()
    assert repo.files() == ["README.md", "b.txt"]


@long
def test_a_revert_that_was_taken_back_holds_no_child(trident, repo):
    parent, child = stacked(trident, repo, own_files("ab"))
    parent.decide("merge")
    rests_on(child, parent.merges())
    repo.git("revert", "--no-edit", "HEAD"), repo.git("revert", "--no-edit", "HEAD")
    child.decide("merge")
    child.merges()
