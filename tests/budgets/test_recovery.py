"""Each row of the recovery table, as a run lives through it."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.instance import AUTO, eventually
from trident.agents.looping import is_looping
from trident.jobs.recovery import TABLE

long = pytest.mark.long
LIMIT = {"fault": {"kind": "limit", "resets_in": 3600}}


def faults(run, *roles):
    return [each["fault"] for each in run.attempts(*roles)]


def crew(trident, project):
    return trident.api.get(f"/projects/{project}").json()["settings"]


def name_fallback(trident, name, fallback):
    agent = trident.api.get(f"/agents/{name}").json()
    body = {key: agent[key] for key in ("name", "kind", "vendor", "command")} | {"fallback": fallback}
    return trident.api.put(f"/agents/{name}", json=body)


def is_held_by_a_limit(run):
    return eventually(lambda: "usage limit" in (run["waiting_on"] or ""), run.__repr__)


def test_the_docs_print_the_table():
    rows = [f"| {row.kind} | {', '.join(f'`{each}`' for each in row.faults)} | {row.response} |" for row in TABLE]
    table = "\n".join(["| Kind | Faults | Response |", "|---|---|---|", *rows])
    assert f"\n{table}\n\n" in (Path(__file__).parents[2] / "docs/runs.md").read_text(), table


@long
def test_a_usage_limit_holds_all_the_agents_work_until_a_fallback_is_named(trident, origin):
    project = trident.project(origin, {"plan": LIMIT})
    first = trident.submit(project)
    is_held_by_a_limit(first)
    second = trident.submit(project)
    is_held_by_a_limit(second)
    assert (faults(first), second.attempts(), first.open_decision()) == (["limit"], [], None)

    planner, spare = crew(trident, project)["planner"], trident.agent()
    assert name_fallback(trident, planner, planner).status_code == 422
    assert name_fallback(trident, planner, spare).json()["fallback"] == spare
    for run in (first, second):
        run.asks("plan")
        assert run.attempts()[-1]["name"] == spare


@long
def test_after_the_reset_the_build_goes_on_from_its_saved_work(trident, origin):
    moves = [{"if": "usage limit"}, {"sh": "touch saved", "fault": {"kind": "limit", "resets_in": 2}}]
    run = trident.run(origin, {"build": moves}, **AUTO)
    run.merges()
    held, resumed = run.attempts("build")
    waited = datetime.fromisoformat(resumed["started"]) - datetime.fromisoformat(held["ended"])
    assert (waited.total_seconds() > 1, run["round"], "saved" in origin.files()) == (True, 1, True)


@long
def test_a_fallback_reviews_under_its_own_vendor_and_never_gives_two_reviews(trident, origin):
    project = trident.project(origin, argus={"review": LIMIT}, **AUTO)
    other, limited = crew(trident, project)["reviewers"]
    name_fallback(trident, limited, other)
    run = trident.submit(project)
    is_held_by_a_limit(run)

    name_fallback(trident, limited, trident.agent(vendor="c"))
    run.merges()
    assert run.get("/receipt")["vendors"] == ["a", "c"]
    assert [each["name"] for each in run.attempts("review")].count(other) == 1


@long
def test_quoting_a_limit_holds_nothing(trident, origin):
    quote = json.dumps({"type": "trident.fault", "kind": "limit", "message": "You have hit your usage limit"})
    run = trident.run(origin, {"build": {"sh": f"echo '{quote}' | tee work.txt /dev/stderr"}}, **AUTO)
    run.merges()
    assert not any(faults(run))


@long
@pytest.mark.parametrize("kind", ["credit", "auth"])
def test_no_credit_or_a_refusal_is_one_decision_and_is_never_retried(trident, origin, kind):
    project = trident.project(origin, {"plan": {"fault": {"kind": kind}, "unless": kind}})
    runs = [trident.submit(project) for _ in range(2)]
    [card] = {run.asks("stuck")["id"] for run in runs}
    assert [faults(run) for run in runs] == [[kind], [kind]]

    trident.signal(kind)
    trident.post(f"/decisions/{card}", {"action": "retry"})
    for run in runs:
        run.asks("plan")


@long
def test_broken_set_up_is_one_decision(trident, origin):
    project = trident.project(origin, setup="false", **AUTO)
    runs = [trident.submit(project) for _ in range(2)]
    assert len({run.asks("stuck")["id"] for run in runs}) == 1


@long
def test_a_build_that_runs_out_of_room_goes_on_while_it_makes_progress(trident, origin):
    report = json.dumps({"type": "trident.fault", "kind": "context"})
    step = f"echo part >> work.txt; test $(wc -l < work.txt) = 5 || {{ echo '{report}'; kill $PPID; }}"
    run = trident.run(origin, {"build": {"sh": step}}, **AUTO)
    run.merges()
    assert (faults(run, "build"), run["round"]) == (["context"] * 4 + [""], 1)


@long
def test_a_build_that_runs_out_of_room_with_no_progress_is_planned_again_for_a_person(trident, origin):
    run = trident.run(origin, {"build": {"fault": {"kind": "turns"}}}, **AUTO)
    run.asks("plan")
    assert faults(run) == ["", "turns", ""]


@long
def test_an_agent_that_pleads_a_budget_it_was_never_given_is_not_tried_for_ever(trident, origin):
    run = trident.run(origin, {"plan": {"fault": {"kind": "budget"}}})
    assert (run.asks("stuck")["subject"]["cause"], faults(run)) == ("breakdown", ["budget"])


@long
def test_a_looping_agent_is_ended_and_tried_once_more(trident, origin):
    loop = {"sh": "for _ in $(seq 12); do echo '$ make'; echo '    Error 1'; done", "hang": True}
    run = trident.run(origin, {"plan": loop})
    assert "the same commands" in run.asks("stuck")["subject"]["summary"]
    assert faults(run) == ["looping", "looping"]


@pytest.mark.parametrize(
    ("log", "loops"),
    [
        ("$ make\n    Error\n$ ls\n    a\n" * 11, True),
        ("$ make\n    Error\n" * 5, False),
        ("> Edit a.py\n    Updated\n$ make\n" * 30, False),
        ("".join(f"$ tail log\n    line {number}\n" for number in range(30)), False),
        ("$ cat notes\n" + "    $ make\n" * 30, False),
    ],
    ids=["a cycle", "a few tries", "edits", "new output", "quoted"],
)
def test_only_the_same_commands_with_the_same_output_are_a_loop(log, loops):
    assert is_looping(log) == loops
