import json

from tests.support.instance import AUTO, PYTHON, objection


def test_a_brief_is_planned_built_checked_reviewed_and_merged(trident, origin):
    before = origin.tip()
    run = trident.run(origin, checks={"tests": "grep -q round work.txt"})

    run.asks("plan")
    assert run.attempts("build") == []
    run.decide("plan")
    run.asks("merge")
    assert origin.tip() == before
    assert origin.tip(run["branch"]) == run["head"]
    run.decide("merge")

    assert run.merges() == origin.tip()
    assert origin.tip("HEAD^") == before
    assert origin.show("work.txt") == "round 1"
    assert origin.git("log", "-1", "--format=%s") == "Record the work"
    assert origin.branches() == ["main"]
    assert [each["role"] for each in run.attempts()] == ["plan", "build", "check", "review", "review"]


def test_the_receipt_says_what_was_shown_and_who_decided(trident, origin):
    run = trident.run(origin, plan_gate="auto")
    run.asks("merge")
    assert [(fix["id"], fix["proof"]) for fix in run.get("/receipt")["fixes"]] == [("F1", "none")]
    run.decide("merge")
    commit = run.merges()

    receipt = run.get("/receipt")
    assert receipt["merge_commit"] == commit
    assert receipt["contract"]["title"] == "Record the work"
    assert receipt["plan"]["summary"] == "The plan."
    assert [(check["name"], check["passed"]) for check in receipt["checks"]] == [("tests", True)]
    assert receipt["vendors"] == ["a", "b"]
    assert (receipt["cost"]["calls"], receipt["cost"]["usd"]) == (4, None)
    decided = [(each["kind"], each["by"], each["automatic"]) for each in receipt["decisions"]]
    assert decided == [("plan", "admin", True), ("merge", "admin", False)]


def test_one_reviewers_objection_goes_to_forge_and_the_fix_is_reviewed(trident, origin):
    run = trident.run(origin, argus={"review:1": objection("It drops the last line.")}, **AUTO)
    run.merges()

    assert run["round"] == 2
    assert origin.show("work.txt") == "round 1\nround 2"
    assert "work.txt:1: It drops the last line." in run.attempts("fix")[0]["input"]
    assert len(run.attempts("review")) == 4


def test_an_unmet_fix_blocks_and_a_note_does_not(trident, origin):
    unmet = {"result": {"fixes": [{"id": "F1", "met": False, "evidence": "Nothing calls it."}]}}
    note = {"result": {"findings": [{"kind": "note", "file": "work.txt", "line": 1, "text": "Terse."}]}}
    run = trident.run(origin, argus={"review:1": unmet, "review:2": note}, **AUTO)
    run.merges()

    assert run["round"] == 2
    assert "Nothing calls it." in run.attempts("fix")[0]["input"]
    assert run.get("/receipt")["reviews"][1]["findings"][0]["text"] == "Terse."


def test_every_failing_check_goes_to_forge_before_any_review_or_push(trident, origin):
    is_fixed = "test ! -f work.txt || test -f fixed"
    checks = {"a": rf"printf '\e[31mfirst\e[0m-2'; {is_fixed}", "b": f"echo second-$((1+2)); {is_fixed}"}
    run = trident.run(origin, {"fix": {"wait": "checks-fix", "then": "touch fixed"}}, checks=checks, **AUTO)
    run.waits_for("checks-fix")

    assert run.attempts("review") == []
    assert origin.branches() == ["main"]
    prompt = run.attempts("fix")[0]["input"]
    assert "first-2" in prompt
    assert "second-3" in prompt
    trident.signal("checks-fix")
    run.merges()


def test_the_planner_asks_and_the_answer_reaches_every_agent(trident, origin):
    asking = {"result": {"steps": [], "questions": [{"text": "Which file?", "options": ["a", "b"]}]}}
    run = trident.run(origin, {"plan": [{"if": "Use the ledger"}, asking]}, **AUTO)

    question = run.decide("question", "answer", "Use the ledger")
    assert question["subject"]["questions"][0]["options"] == ["a", "b"]
    run.merges()
    assert all("Use the ledger" in each["input"] for each in run.attempts("build", "review"))


def test_changes_requested_at_either_gate_go_into_the_next_prompt(trident, origin):
    run = trident.run(origin, max_rounds=1)
    first = run.decide("plan", "request_changes", "Smaller steps")
    assert run.decide("plan")["id"] != first["id"]
    assert "Smaller steps" in run.attempts("plan")[1]["input"]

    first = run.decide("merge", "request_changes", "Call it a ledger")
    assert run.decide("merge")["subject"]["head"] != first["subject"]["head"]
    assert "Call it a ledger" in run.attempts("fix")[0]["input"]
    run.merges()


def test_when_rounds_run_out_a_person_is_asked_and_can_retry_with_a_message(trident, origin):
    argus = {"review": [{"if": "Drop the header"}, objection("Still wrong.")]}
    run = trident.run(origin, argus=argus, max_rounds=2, **AUTO)

    stuck = run.asks("stuck")["subject"]
    assert (run["state"], run["round"]) == ("stuck", 2)
    assert "2 rounds" in stuck["summary"]
    assert "Still wrong." in stuck["detail"]
    run.decide("stuck", "retry", "Drop the header")
    run.merges()
    assert "Drop the header" in run.attempts("fix")[-1]["input"]


def test_eight_rounds_is_the_default_cap(trident, origin):
    run = trident.run(origin, checks={"tests": "test ! -f work.txt"}, **AUTO)
    run.asks("stuck")
    assert len(run.attempts("build", "fix")) == 8


def test_a_build_that_changes_nothing_asks_instead_of_merging(trident, origin):
    forge = {"build": [{"if": "Look again", "sh": "touch found"}, {"result": {"summary": "Already done."}}]}
    run = trident.run(origin, forge, **AUTO)

    assert run.decide("stuck", "retry", "Look again")["subject"]["detail"] == "Already done."
    run.merges()
    assert run["round"] == 1


def test_a_command_agent_gets_the_documented_request(trident, origin):
    dump = "import sys, json; r = json.load(sys.stdin); open('request.json', 'w').write(json.dumps(r))"
    command = ["sh", "-c", f"""{PYTHON} -c "{dump}"; echo '{{"summary": "Done."}}'"""]
    trident.post("/agents", {"name": "dumper", "kind": "command", "vendor": "x", "command": command}, 201)
    trident.run(origin, builder="dumper", **AUTO).merges()

    request = json.loads(origin.show("request.json"))
    assert (request["role"], request["round"]) == ("build", 1)
    assert request["contract"]["fixes"][0]["gaps"] == ["G1"]
    assert "summary" in request["schema"]["properties"]
    assert "Write a line to work.txt" in request["prompt"]
