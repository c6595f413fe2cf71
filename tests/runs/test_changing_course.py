"""New versions of a contract, from a person or from the planner."""

from tests.support.instance import AUTO, BRIEF

REVISED = BRIEF.replace("for each round", "and a ledger")
TIGHTER = {
    "spec": "The work is recorded.",
    "current": "Nothing is recorded.",
    "gaps": [{"id": "G1", "text": "There is no record."}],
    "fixes": [{"id": "F7", "text": "Append exactly one line.", "gaps": ["G1"]}],
    "out_of_scope": [],
}
PROPOSAL = {"result": {"contract": TIGHTER, "steps": [{"text": "Do it.", "fixes": ["F7"], "files": []}]}}


def revise(run, brief=REVISED):
    return run.instance.api.put(f"/runs/{run.id}/brief", json={"brief": brief})


def test_a_new_version_voids_the_card_and_the_reviews_but_keeps_the_branch(trident, origin):
    run = trident.run(origin)
    run.decide("plan")
    card, branch = run.asks("merge"), run["branch"]
    assert revise(run).status_code == 200

    trident.post(f"/decisions/{card['id']}", {"action": "approve"}, 409)
    run.asks("plan")
    assert run.get("/receipt")["reviews"] == []
    run.decide("plan")
    run.decide("merge")
    run.merges()
    assert (run["branch"], origin.show("work.txt")) == (branch, "round 1\nround 2")
    assert "and a ledger" in origin.git("log", "-1", "--format=%b")
    assert all("and a ledger" in each["input"] for each in run.attempts("review")[2:])
    assert revise(run, BRIEF).status_code == 409


def test_a_new_version_ends_the_build_under_way_and_keeps_its_work(trident, origin):
    forge = {"build": [{"if": "and a ledger", "sh": "touch ledger"}, {"sh": "touch half", "wait": "never"}]}
    run = trident.run(origin, forge, **AUTO)
    run.waits_for("never")
    revise(run)

    run.merges()
    assert origin.files() == ["README.md", "half", "ledger"]
    assert "# Work so far" in run.attempts("plan")[1]["input"]


def test_an_invalid_or_unchanged_text_changes_nothing(trident, origin):
    run = trident.run(origin)
    card = run.asks("plan")
    assert revise(run, "Just do it").status_code == 422
    assert revise(run, BRIEF.replace("\n", "\r\n")).status_code == 200
    assert run.asks("plan") == card


def test_a_stopped_run_stays_stopped_when_it_is_revised(trident, origin):
    run = trident.run(origin)
    run.asks("plan")
    run.stop()
    assert revise(run).json()["state"] == "stopped"
    run.resume()
    run.asks("plan")
    assert "and a ledger" in run.attempts("plan")[-1]["input"]


def test_a_tighter_contract_needs_a_person_even_on_auto_and_is_then_what_is_built(trident, origin):
    run = trident.run(origin, {"plan": PROPOSAL}, **AUTO)
    run.asks("plan")
    assert run.get("/receipt")["fixes"][0]["id"] == "F1"
    run.decide("plan")
    run.merges()

    receipt = run.get("/receipt")
    assert (receipt["fixes"][0]["id"], receipt["plan"]["steps"][0]["fixes"]) == ("F7", ["F7"])
    assert "Append exactly one line." in run.attempts("build")[0]["input"]


def test_a_tighter_contract_that_is_turned_down_is_not_the_runs(trident, origin):
    run = trident.run(origin, {"plan": [{"if": "Keep mine"}, PROPOSAL]}, merge_gate="auto")
    run.decide("plan", "request_changes", "Keep mine")
    run.decide("plan")
    run.merges()
    assert run.get("/receipt")["fixes"][0]["id"] == "F1"


def test_a_tighter_contract_that_drops_a_gap_is_a_breakdown(trident, origin):
    loose = {**TIGHTER, "gaps": [*TIGHTER["gaps"], {"id": "G2", "text": "Forgotten."}]}
    run = trident.run(origin, {"plan": {"result": {**PROPOSAL["result"], "contract": loose}}})
    assert "G2: neither fixed nor deferred" in run.asks("stuck")["subject"]["summary"]
