"""The briefs, settings and reports that the manual shows, read by the code that would get them."""

import json
import tomllib

from briefs.block import check
from tests.docs.manual import PAGES, shows
from trident.agents.kinds import KINDS
from trident.projects.settings import Policy, Settings


@shows(
    "getting-started.md#write-a-brief",
    "briefs.md#writing-briefs",
    "briefs.md#keeping-and-moving-briefs",
    "planning.md#batches",
)
def test_a_brief_passes_the_linter_without_a_warning(example):
    report = check(example.text)
    assert list(report.problems) == []
    assert len(report.briefs) == example.text.count("\nCURRENT")


@shows("briefs.md#writing-briefs")
def test_each_other_name_of_a_part_is_understood(example):
    parts = [cells for heading, cells in PAGES["briefs.md"].rows if heading == "writing-briefs" and cells]
    assert len(parts) == 5
    for part, _, others in parts:
        for other in others.split(", "):
            assert list(check(example.text.replace(f"\n{part}", f"\n{other}")).problems) == [], other


@shows("settings.md#tridenttoml", "settings.md#services", "settings.md#monorepos")
def test_a_repository_may_hold_these_settings(example):
    settings = tomllib.loads(example.text)
    assert Policy.parse(settings).model_fields_set == set(settings)


@shows("settings.md#settings-for-admins", "settings.md#who-must-approve", "settings.md#budgets")
def test_an_admin_may_give_these_settings(example):
    settings = json.loads(example.text)
    assert Settings.parse(settings).model_dump(exclude_unset=True) == settings


@shows("agents.md#reporting-usage-and-faults")
def test_an_agents_reports_are_understood(example):
    reply = KINDS["command"].read(1, example.text, "")
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost_usd) == (1200, 300, 0.02)
    assert (reply.fault.kind, reply.fault.reset.timestamp()) == ("limit", 1800000000)
