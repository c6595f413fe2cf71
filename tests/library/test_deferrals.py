import pytest

from briefs.actions import submit_text
from briefs.block import check
from briefs.models import Brief
from tests.library.texts import DEFERRING, titled
from trident.jobs.models import Job


@pytest.fixture
def run(admin, project):
    return submit_text(admin.user, project, DEFERRING)


def take_up(client, item, **source):
    return Brief.objects.get(pk=client.post("/briefs/deferred/new", {"item": item, **source}).url.split("/")[-1])


def test_a_new_brief_has_the_spec_the_deferred_gap_and_the_item_as_its_fix_and_lacks_only_current(people, run):
    report = check(take_up(people.author, "O1", run=run.pk).text)
    [brief] = report.briefs
    assert (brief.title, brief.spec) == ("Round credit notes once too", run.contract.spec)
    assert [(gap.id, gap.text) for gap in brief.gaps] == [("G1", "Credit notes repeat the same logic.")]
    assert [(fix.text, fix.gaps) for fix in brief.fixes] == [("Round credit notes once too.", ("G1",))]
    assert f"O1 of run {run.pk}" in brief.background
    assert [(problem.code, problem.part) for problem in report.errors] == [("empty_part", "current")]


def test_an_item_that_defers_no_gap_leaves_the_gap_to_the_writer(people, run):
    report = check(take_up(people.author, "O2", run=run.pk).text)
    assert [fix.text for fix in report.briefs[0].fixes] == ["A setting for the rounding mode."]
    assert {problem.part for problem in report.errors} == {"current", "gaps"}


def test_a_gap_that_the_words_name_keeps_its_id(people, draft):
    source = draft(DEFERRING.replace("Round credit notes once too (G2).", "Credit notes, since G2 is rare (G2)."))
    assert [gap.id for gap in check(take_up(people.author, "O1", brief=source.pk).text).briefs[0].gaps] == ["G2"]


def test_an_item_has_one_brief_until_that_is_archived_or_moved(people, run, secret):
    first = take_up(people.author, "O1", run=run.pk)
    assert take_up(people.maintainer, "O1", brief=run.brief.pk) == first
    assert f"In B-{first.pk}" in people.viewer.get("/briefs/deferred").text
    people.author.post(f"/briefs/{first.pk}/archive")
    second = take_up(people.author, "O1", run=run.pk)
    Brief.objects.filter(pk=second.pk).update(project=secret)
    assert len({first, second, take_up(people.author, "O1", run=run.pk)}) == 3


def test_the_page_lists_what_running_and_merged_briefs_defer(admin, project, run, draft):
    draft(DEFERRING)
    submit_text(admin.user, project, titled("Defers nothing"))
    merged, stopped, archived = (submit_text(admin.user, project, DEFERRING) for _ in range(3))
    Job.objects.filter(pk=merged.pk).update(state="finished")
    Job.objects.filter(pk=stopped.pk).update(state="stopped")
    Brief.objects.filter(run=archived).update(archived=True)
    response = admin.get("/briefs/deferred")
    assert [each for each, _ in response.context["runs"]] == [merged, run]
    assert f"/briefs/deferred/new?run={run.pk}&amp;item=O2" in response.text


def test_an_item_that_has_gone_is_said_to_have(people, run):
    assert "no longer" in people.author.post(f"/briefs/deferred/new?run={run.pk}&item=O9", follow=True).text
    assert people.author.post("/briefs/deferred/new?run=x&item=O1").status_code == 400
    assert Brief.objects.count() == 1
