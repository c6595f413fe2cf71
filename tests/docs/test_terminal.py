"""The manual's commands, typed into bash beside a real server."""

import json
import re

import httpx
import pytest

from tests.docs.manual import BLOCKS, INLINE_CODE, shows
from tests.support import clis
from tests.support.instance import AUTO, Instance, Run, eventually

pytestmark = pytest.mark.long


@shows("getting-started.md#try-the-sample")
def test_the_sample_starts_and_asks_about_its_plan(reader, example):
    number = re.search(r"The sample is run (\d+)", reader.types(example.text))[1]
    Run(reader.trident, int(number)).asks("plan")


@shows("getting-started.md#add-agents/2")
def test_the_doctor_tries_what_the_page_says(reader, example):
    findings = reader.types(example.text)
    assert all(subject in findings for subject in ("git", "sandbox", "disk", "database", "agent")), findings


@shows("briefs.md#checking-a-file")
def test_a_file_is_checked(reader, example):
    printed = reader.types(example.text)
    report = json.loads(printed[printed.index("{") :])
    assert report["ok"]
    assert {*report, *report["briefs"][0]} <= INLINE_CODE


@shows("briefs.md#checking-a-file/2")
def test_the_map_leads_with_the_cited_file(reader, example):
    assert reader.types(example.text).startswith("invoice/total.py")


@shows("planning.md#batches/2")
def test_a_batch_starts_in_the_order_that_its_file_gives(reader, example):
    reader.types(example.text)
    (batch,) = reader.get("/batches")["items"]
    first, second = reader.get(f"/batches/{batch['id']}")["runs"]
    assert (first["after"], second["after"]) == ([], [first["id"]])
    reader.trident.post(f"/batches/{batch['id']}/stop")


@shows("planning.md#routines")
def test_a_routine_is_turned_on(reader, example):
    routine = json.loads(reader.types(example.text))
    assert (routine["enabled"], routine["zone"], routine["budget"]) == (True, "Europe/Berlin", {"usd": 3})


@shows("agents.md#tuning")
def test_a_tuned_agent_is_accepted(reader, example):
    settings = json.loads(example.text)
    agent = reader.trident.post("/agents", settings | {"command": [str(clis.path("claude"))]}, 201)
    assert {key: agent[key] for key in settings} == settings
    reader.trident.api.delete(f"/agents/{agent['name']}").raise_for_status()


@shows("agents.md#your-own-agent", argument="program")
@shows("agents.md#your-own-agent/2")
def test_the_example_agent_takes_a_brief_to_a_merge(reader, program, example, repo):
    reader.repo.write({"agent.py": program.text})
    name = json.loads(reader.types(example.text))["name"]
    brief = BLOCKS["getting-started.md#write-a-brief"].text
    reader.trident.run(repo, brief=brief, planner=name, builder=name, reviewers=[name], **AUTO).merges()
    assert repo.show("TODO.md").startswith("- Round once, after tax")


@shows("hosting.md#signing-in")
def test_a_reset_link_is_printed_and_opens(reader, example):
    link = re.search(r"http://\S+", reader.types(example.text))[0]
    assert 'type="password"' in httpx.get(link, follow_redirects=True, trust_env=False).text


@shows("hosting.md#backups")
def test_a_backup_is_restored(reader, example):
    reader.types(example.text)
    restored = Instance(reader.trident.folder / "second", on_postgresql=False)
    restored.home = reader.repo.path / "restored"
    assert ("shop",) in restored.rows("SELECT name FROM projects_project")


@shows("security.md#the-audit-log")
def test_the_audit_log_is_exported(reader, example, repo):
    run = reader.trident.run(repo)
    run.decide("plan", "park")
    heading, *entries = reader.types(example.text).splitlines()
    assert "decision.parked" in entries[0], heading
    assert all("decision." in entry for entry in entries)


@shows("api.md#tokens")
def test_a_token_is_printed_for_a_new_account(reader, example):
    token = reader.types(f"{example.text}echo $TRIDENT_TOKEN").strip()
    with reader.trident.client("ci", token=token) as api:
        assert api.get("/token").json().items() >= {"account": "ci", "scope": "all"}.items()


@shows("api.md#adding-a-project")
def test_a_project_is_added(reader, example):
    reader.types(example.text)
    assert reader.get("/projects/store")["source"] == str(reader.repo.path)


@shows("api.md#from-a-brief-to-a-merge")
def test_curl_takes_a_brief_to_a_merge(reader, example):
    printed = reader.types(f'{example.text}echo " $run"')
    assert '"proof"' in printed
    run = Run(reader.trident, int(printed.split()[-1]))
    assert eventually(lambda: run["merge_commit"], run.__repr__) == reader.repo.tip()


@shows("api.md#the-command-line")
def test_the_command_line_takes_a_brief_to_a_merge(first_reader, example):
    needs_a_person = 10
    for line, code in zip(example.text.splitlines(), [needs_a_person, 0, 0, needs_a_person, 0, 0], strict=True):
        assert first_reader.types(line, exits=code)
    assert first_reader.get("/runs/1")["merge_commit"] == first_reader.repo.tip()
