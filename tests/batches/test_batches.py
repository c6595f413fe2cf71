import pytest

from tests.batches.stage import Batch, brief, entries, landed, of, writing
from tests.support.instance import AUTO, Instance, Run
from tests.support.repository import Repository


def test_a_batch_is_aligned_then_its_plans_are_approved_together_and_it_lands_in_order(trident, origin):
    def with_ids(first):
        found = {
            "shared": [{"name": "total()", "text": "Returns cents."}],
            "dependencies": [
                {"run": first + 2, "after": first + 1, "reason": "It calls b."},
                {"run": first, "after": first + 1, "reason": "This would close a circle."},
            ],
        }
        return {"align": {"result": found}, "build": writing(*"abc")}

    # Jobs are numbered in turn: this run, the batch, and then its runs.
    marker = trident.run(origin)
    marker.stop()
    project = trident.project(origin, with_ids(marker.id + 2), merge_gate="auto")
    batch = Batch(trident, project, {"a": "", "b": "a", "c": ""})
    plans = batch.plans(3)
    assert [each["after"] for each in batch.get()["runs"]] == [[], [batch["a"].id], [batch["b"].id]]

    trident.api.put(f"/runs/{batch['c'].id}/brief", json={"brief": brief("c", fixes=2)}).raise_for_status()
    answer = trident.post(f"/batches/{batch.id}/approve", {"decisions": plans})
    assert (answer["approved"], [each["id"] for each in answer["refused"]]) == (sorted(plans[:2]), plans[2:])
    batch.until(lambda: batch.states()["b"] == "merged")
    assert not batch["c"].attempts("build")

    batch["c"].decide("plan")
    batch.becomes("merged")
    assert landed(origin) == ["a", "b", "c"]
    assert all("total(): Returns cents." in each["input"] for each in batch["c"].attempts("plan", "build", "review"))


@pytest.mark.long
def test_a_batch_that_is_refused_starts_nothing(trident, origin):
    project = trident.project(origin)

    def refusal(expect=422, **body):
        return trident.post(f"/projects/{project}/batches", body, expect)["detail"]

    assert refusal(briefs=entries({"a": "b", "b": "a", "c": "a"})) == (
        "These briefs make a cycle: “Add a” (a) comes after “Add b” (b), which comes after “Add a” (a)."
    )
    assert "“x”, but no brief of the batch has that name" in refusal(briefs=entries({"a": "x"}))
    assert "has no run 999999" in refusal(briefs=entries({"a": [], "b": [999999]}))
    assert "Brief 2 is not valid" in refusal(briefs=[{"brief": brief("a")}, {"brief": "Make it better."}])
    assert "1 to 100 briefs" in refusal()
    assert "512 KB" in refusal(413, file="x" * 600_000)
    assert trident.api.get(f"/projects/{project}/batches").json()["items"] == []
    assert (
        "has no run"
        in trident.post(f"/projects/{project}/runs", {"brief": brief("a"), "after": [999999]}, 422)["detail"]
    )


@pytest.mark.long
def test_a_file_states_its_order_and_a_contradiction_is_asked_before_anything_is_planned(trident, origin):
    clash = {"runs": [], "text": "One wants cents, the other dollars.", "options": ["Cents"]}
    project = trident.project(origin, {"align": {"result": {"contradictions": [clash]}}})
    file = "\ufeff" + brief("a").replace("\n", "\nDepends on: add B\n", 1) + "\n" + brief("b")
    body, key = {"file": file.replace("\n", "\r\n")}, {"Idempotency-Key": "night"}
    batch = Batch(trident, project, **body)
    twice = {trident.api.post(f"/projects/{project}/batches", json=body, headers=key).json()["id"] for _ in range(2)}
    assert trident.post(f"/batches/{twice.pop()}/stop")["state"] == "stopped"
    assert not twice

    question = batch.asks()
    assert (question["kind"], batch["a"].attempts()) == ("question", [])
    assert batch.get()["runs"][0]["after"] == [batch["b"].id]
    assert trident.post(f"/batches/{batch.id}/stop")["state"] == "stopped"
    assert trident.post(f"/batches/{batch.id}/resume")["state"] == "preflight"
    batch.decide(batch.asks(), "answer", "Use cents.")
    batch.plans(2)
    assert "Use cents." in batch["b"].attempts("plan")[0]["input"]


@pytest.mark.long
def test_a_red_target_holds_the_batch_until_it_is_repaired(trident, repo, origin):
    project = trident.project(origin, {"build": writing("a")}, checks={"tests": "test -f green"}, **AUTO)
    batch = Batch(trident, project, {"a": ""})
    assert (batch.asks()["subject"]["cause"], batch["a"].attempts()) == ("red_target", [])
    repo.commit({"green": ""})
    repo.git("push", "origin", "main")
    batch.becomes("merged")


@pytest.mark.long
def test_a_run_that_repairs_the_target_is_exempt_and_goes_first(trident, origin):
    forge = {"build": writing("a", "green")}
    project = trident.project(origin, forge, checks={"tests": "test -f green.txt"}, **AUTO)
    repair = brief("green").replace("G1: It is missing.", "G1: The check “tests” fails on main.")
    Batch(trident, project, briefs=[{"brief": brief("a")}, {"brief": repair}]).becomes("merged")
    assert landed(origin) == ["green", "a"]


@pytest.mark.long
def test_an_agent_without_a_key_is_found_before_any_call(trident, origin):
    trident.post("/agents", {"name": "keyless-reviewer", "kind": "claude", "command": ["true"]}, 201)
    batch = Batch(trident, trident.project(origin, reviewers=["keyless-reviewer"]), {"a": ""})
    assert (batch.asks()["title"], batch["a"].attempts()) == ("keyless-reviewer has no API key", [])


@pytest.mark.long
def test_three_stuck_in_a_row_pause_the_batch_and_a_stuck_run_holds_only_its_dependents(trident, origin):
    forge = {"build": [*(of(name) for name in "abc"), *writing("d", "e")], "plan": [of("d", wait="paused-batch")]}
    batch = Batch(trident, trident.project(origin, forge, **AUTO), {"a": "", "b": "", "c": "", "d": "", "e": "a"})
    batch.until(lambda: [each["kind"] for each in batch.decisions() if each["run"]] == ["stuck"] * 3)
    trident.signal("paused-batch")
    pause = batch.asks()
    assert (batch.get()["state"], pause["subject"]["cause"]) == ("paused", "batch")
    batch.until(lambda: batch["d"]["state"] == "stuck")
    assert not batch["d"].attempts("build")

    batch.decide(pause, "retry")
    batch.until(lambda: batch.states()["d"] == "merged")
    assert not batch["e"].attempts("build")
    assert "which is stuck" in batch["e"]["waiting_on"]


@pytest.mark.long
def test_the_longest_chain_goes_first_and_projects_share_the_host(tmp_path, origin):
    with Instance(tmp_path / "trident", {"TRIDENT_MAX_PARALLEL": "2"}) as trident:
        project = trident.project(origin, {"plan": [of(name, wait=name) for name in "abcd"]})
        batch = Batch(trident, project, {"a": "", "b": "", "c": "", "d": "c"})
        batch["c"].waits_for("c")
        batch.until(lambda: sum("free place" in (each["waiting_on"] or "") for each in batch.get()["runs"]) == 2)

        other = trident.run(Repository.create(tmp_path / "other"), {"plan": {"wait": "other"}})
        batch.until(lambda: other["waiting_on"])
        trident.signal("c")
        other.waits_for("other")
        assert sum(not Run(trident, each["id"]).attempts() for each in batch.get()["runs"]) == 2


@pytest.mark.long
def test_a_budget_that_history_says_is_too_small_is_asked_about_first(trident, origin):
    forge = {"build": {"sh": "echo $$ >> work.txt", "usage": {"input_tokens": 5000, "output_tokens": 0}}}
    earlier = trident.run(origin, forge, **AUTO)
    earlier.merges()
    batch = Batch(trident, earlier.project, {"a": "", "b": ""}, budget={"tokens": 6000})
    assert (batch.asks()["subject"]["cause"], batch["a"].attempts()) == ("shortfall", [])
    batch.decide(batch.asks(), "retry")
    batch.until(lambda: batch["a"].attempts())


@pytest.mark.long
def test_a_batch_follows_a_renamed_default_branch(trident, origin):
    project = trident.project(origin, {"build": writing(*"ab")}, **AUTO)
    origin.git("branch", "-m", "main", "trunk")
    Batch(trident, project, {"a": "", "b": "a"}).becomes("merged")
    assert origin.branches() == ["trunk"]
