from briefs.block import MAX_BYTES
from tests.pages.records import fields, submit
from tests.support.instance import BRIEF
from trident.pipeline.models import Run
from trident.projects.models import Agent

NEW = "/briefs/new"


def test_a_double_tap_starts_one_run_and_another_text_from_that_page_starts_its_own(people):
    form = fields(people.author.get(NEW)) | {"text": BRIEF.replace("\n", "\r\n")}
    first, second = people.author.post(NEW, form), people.author.post(NEW, form)
    assert first.url == second.url
    assert Run.objects.get().version.source == BRIEF
    assert people.author.post(NEW, form | {"text": f"Really {BRIEF}"}).url != first.url
    submit(people.author, NEW, text=BRIEF)
    assert Run.objects.count() == 3


def test_an_invalid_brief_is_kept_with_the_line_of_its_error(people):
    text = "\n" + BRIEF.replace("Nothing is recorded.", "TODO")
    refused = submit(people.author, NEW, text=text)
    assert "Line 5:" in refused.text
    assert fields(refused)["text"] == text.replace("\n", "\r\n")
    assert not Run.objects.exists()


def test_a_brief_over_the_limit_is_refused_and_kept(people):
    text = "x" * (MAX_BYTES + 1)
    refused = submit(people.author, NEW, text=text)
    assert "256 KB" in refused.context["form"].errors["text"][0]
    assert fields(refused)["text"] == text


def test_a_brief_is_kept_when_no_agent_is_ready(people):
    Agent.objects.all().delete()
    refused = submit(people.author, NEW, text=BRIEF)
    assert "No agent is ready" in refused.text
    assert "Record the work" in fields(refused)["text"]


def test_a_viewer_has_no_project_to_write_for(people):
    assert "no project to write for" in people.viewer.get(NEW).text
    assert people.viewer.post(NEW, {"project": "tally", "text": BRIEF, "key": "k"}).status_code == 422
    assert not Run.objects.exists()
