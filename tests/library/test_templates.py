import pytest

from briefs.models import Template
from tests.library.texts import DEFERRING
from tests.pages.records import fields, submit

NEW = "/briefs/templates/new"


@pytest.fixture
def template(project):
    return Template.objects.create(project=project, name="Bug", text=DEFERRING)


def test_an_author_creates_edits_and_deletes_a_template(people):
    for _ in range(2):
        assert submit(people.author, NEW, name="Bug", text="SPEC: a\r\nGAP: b").status_code == 302
    template = Template.objects.get()
    assert (template.project.name, template.text) == ("tally", "SPEC: a\nGAP: b")
    assert f"template={template.pk}" in people.author.get("/briefs/templates").text
    submit(people.author, f"/briefs/templates/{template.pk}", name="Chore", text="New")
    assert list(Template.objects.values_list("name", "text")) == [("Chore", "New")]
    people.author.post(f"/briefs/templates/{template.pk}/delete")
    assert not Template.objects.exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Bug", "Other", "already has a template “Bug”"),
        ("Blank", " ", "needs some text"),
        pytest.param("Huge", "x" * 300_000, "256 KB", id="too large"),
    ],
)
def test_a_refused_template_says_why_and_keeps_what_was_typed(people, template, name, text, cause):
    response = submit(people.author, NEW, name=name, text=text)
    assert response.status_code == 422
    assert cause in response.text
    assert fields(response)["text"] == text
    assert Template.objects.get().text == DEFERRING


def test_a_brief_is_saved_as_a_template_but_never_over_another(people, draft, template):
    brief = draft()
    refused = people.author.post(f"/briefs/{brief.pk}/template", {"name": "Bug"})
    assert "already has a template" in refused.text
    assert fields(refused)["text"].replace("\r", "") == brief.text
    assert people.author.post(f"/briefs/{brief.pk}/template", {"name": "Work"}).url == f"/briefs/{brief.pk}"
    assert dict(Template.objects.values_list("name", "text")) == {"Bug": DEFERRING, "Work": brief.text}


def test_the_later_of_two_editors_sees_the_others_text_before_replacing_it(people, template):
    path = f"/briefs/templates/{template.pk}"
    opened = fields(people.author.get(path))
    submit(people.maintainer, path, text="Their words")
    response = people.author.post(path, opened | {"text": "My words"})
    assert "Their words" in response.text
    assert Template.objects.get().text == "Their words"
    people.author.post(path, fields(response))
    assert Template.objects.get().text == "My words"
