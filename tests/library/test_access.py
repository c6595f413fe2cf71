from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from briefs.actions import submit_text
from briefs.library.importing import Upload, import_files
from briefs.models import Brief, Template
from tests.library.texts import DEFERRING

LISTS = [
    "/briefs",
    "/briefs/export",
    "/briefs/deferred",
    "/briefs/templates",
    "/briefs/templates/new",
    "/briefs/import",
]


@pytest.fixture
def paths(admin, project):
    run = submit_text(admin.user, project, DEFERRING)
    brief, template = run.brief.pk, Template.objects.create(project=project, name="Round", text=DEFERRING).pk
    done = import_files(admin.user, project, [Upload("a.md", DEFERRING.encode())], "key").pk
    return SimpleNamespace(
        reads=[
            f"/briefs/{brief}/export",
            f"/briefs/templates/{template}",
            f"/briefs/imports/{done}",
            *(f"{path}?project=tally" for path in LISTS[:3]),
        ],
        writes=[
            *(f"/briefs/{brief}/{action}" for action in ("duplicate", "archive", "template")),
            f"/briefs/templates/{template}/delete",
            f"/briefs/deferred/new?run={run.pk}&item=O1",
            f"/briefs/deferred/new?brief={brief}&item=O1",
            f"/briefs/templates/{template}",
        ],
    )


def test_a_viewer_reads_everything_is_offered_no_change_and_can_make_none(people, paths):
    for path in LISTS + paths.reads:
        response = people.viewer.get(path)
        assert response.status_code == 200
        assert 'formaction="/briefs' not in response.text
    assert {people.viewer.post(path).status_code for path in paths.writes} == {403}


def test_an_outsider_finds_no_trace_of_a_project(people, paths):
    assert {people.outsider.get(path).status_code for path in paths.reads} == {404}
    assert {people.outsider.post(path).status_code for path in paths.writes} == {404}
    assert people.outsider.get("/briefs?project=none-such").status_code == 404
    Brief.objects.filter(run=None).update(archived=True)
    for path in [*LISTS, f"/briefs?undo={Brief.objects.latest('pk').pk}", "/briefs?q=totals"]:
        text = people.outsider.get(path).text
        assert not [word for word in ("Round", ">tally<", ">admin<", "1 archived") if word in text]


@pytest.mark.parametrize("path", ["/briefs/import", "/briefs/templates/new"])
def test_a_form_refuses_a_project_that_is_not_ones_own_as_it_does_one_that_does_not_exist(people, secret, path):
    for client, name in [(people.viewer, "tally"), (people.author, "secret"), (people.author, "none-such")]:
        file = SimpleUploadedFile("a.md", DEFERRING.encode())
        response = client.post(path, {"project": name, "key": "k", "name": "n", "text": "t", "files": file})
        assert response.context["form"].errors == {"project": ["Choose one of your projects."]}
    assert not Brief.objects.exists()
    assert not Template.objects.exists()


def test_nothing_changes_on_a_get_or_shows_without_a_login(admin, paths):
    assert {admin.get(path).status_code for path in paths.writes[:-1]} == {405}
    assert {Client().get(path).status_code for path in LISTS + paths.reads} == {302}
