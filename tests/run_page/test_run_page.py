import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.pages.records import attempt, planned
from trident.jobs.actions import decide
from trident.jobs.models import Job


def test_the_timeline_keeps_decisions_in_their_rounds_in_a_fixed_number_of_queries(admin, new_run):
    run = new_run()
    decide(admin.user, planned(run), "approve")
    with CaptureQueriesContext(connection) as few:
        admin.get(f"/runs/{run.pk}")
    before = len(few)
    attempt(run, "check", name="lint", exit_code=1)
    attempt(run, "check", name="types", exit_code=127, round=2)
    with CaptureQueriesContext(connection) as more:
        timeline = admin.get(f"/runs/{run.pk}").context["live"]["timeline"]
    said = ["approved the plan", "Round 1", "Failed", "Round 2", "Could not run"]
    assert sorted(said, key=timeline.index) == said
    assert len(more) == before


def test_a_breakdown_does_not_look_like_a_rejection(admin, new_run):
    run = new_run()
    attempt(run, "review", state="broken", detail="The model is overloaded.", refused_hosts=["cdn.example:443"])
    live = admin.get(f"/runs/{run.pk}").context["live"]
    shown = live["timeline"] + live["attempt"]
    for said in ("Broke down, no verdict", "The model is overloaded.", "cdn.example:443"):
        assert said in shown
    assert not re.search(r"Wants a change|Failed|\bred\b", shown)


def test_an_attempt_is_found_only_under_its_own_run(admin, new_run):
    run, other = new_run(), new_run()
    tried = attempt(run, log="What it said", input="What it was told")
    page = admin.get(f"/runs/{run.pk}/attempts/{tried.pk}").text
    assert "What it said" in page
    assert "What it was told" in page
    assert admin.get(f"/runs/{other.pk}/attempts/{tried.pk}").status_code == 404


def test_stopping_a_merged_run_says_why_not(admin, new_run):
    run = new_run()
    Job.objects.update(state=Job.State.FINISHED)
    assert "already finished" in admin.post(f"/runs/{run.pk}/stop", follow=True).text
