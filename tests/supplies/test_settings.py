"""The pages and routes by which an admin supplies a project."""

import base64

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.pages.records import fields
from tests.support.repository import Repository
from trident.projects.models import Project
from trident.supplies.actions import supply
from trident.supplies.models import Supply
from trident.supplies.secrets import Secrets

TALLY = "/settings/projects/tally"
TOKEN = "tok-4f9c2b7e1d"
FORM = {"name": "NPM_TOKEN", "value": f"{TOKEN}\r\n", "given_to": ["setup"], "secret": "on"}


def test_a_secret_is_kept_through_an_edit_and_never_sent_back(admin, project):
    refused = admin.post(f"{TALLY}/new-variable", FORM | {"name": "not a name"})
    listed = admin.post(f"{TALLY}/new-variable", FORM, follow=True)
    again = admin.post(f"{TALLY}/new-variable", FORM | {"value": "another-value"})
    address = f"{TALLY}/environment/{Supply.objects.get().pk}"
    unveiled = admin.post(address, {"value": "", "given_to": ["setup"]})
    admin.post(address, FORM | {"value": "", "given_to": ["checks", "setup"]})

    assert [page.status_code for page in (refused, listed, again, unveiled)] == [422, 200, 422, 422]
    assert not any(TOKEN in page.text for page in (refused, listed, unveiled, admin.get(address)))
    row = Supply.objects.get()
    assert (row.content, row.secret, row.given_to) == (TOKEN.encode(), True, ["setup", "checks"])
    admin.post(f"{address}/remove")
    assert not Project.objects.get().has_supplies


def test_an_uploaded_file_is_kept_byte_for_byte(admin, project):
    content = b"\xef\xbb\xbfA=1\r\n\xff\x00"
    form = {"name": "./config//store.p12", "given_to": ["checks"], "upload": SimpleUploadedFile("any", content)}
    admin.post(f"{TALLY}/new-file", form)
    admin.post(f"{TALLY}/environment/{Supply.objects.get().pk}", {"value": "", "given_to": ["agents"]})

    row = Supply.objects.get()
    assert (row.name, row.content, row.given_to) == ("config/store.p12", content, ["agents"])


def test_only_admins_reach_the_pages(people):
    for page in ("environment", "new-variable", "services"):
        assert people.maintainer.post(f"{TALLY}/{page}", FORM).status_code == 403
        assert people.outsider.get(f"{TALLY}/{page}").status_code == 404


def test_what_cannot_be_given_is_refused(admin, project):
    supply(admin.user, project, "file", "keys/a", content=b"a value", given_to=["setup"])
    for kind, name, content, problem in [
        ("variable", "HTTPS_PROXY", b"a value", "sets HTTPS_PROXY itself"),
        ("variable", "PIN", b"123", "6 characters"),
        ("variable", "A", b"a\0 value", "NUL"),
        ("variable", "A", b"x" * 32_001, "at most 32,000"),
        ("file", "big", b"x" * 64_001, "at most 64,000"),
        ("file", "README.md", b"a value", "part of the repository"),
        ("file", "keys", b"a value", "would be a folder"),
        *(
            ("file", name, b"a value", "Write a path")
            for name in ("/etc/a", "../a", "~/../a", ".git/config", "~", "a\nb")
        ),
    ]:
        with pytest.raises(ValidationError, match=problem):
            supply(admin.user, project, kind, name, content=content, given_to=["setup"])


def test_services_are_written_as_in_the_repository_and_come_back_the_same(admin, project):
    text = '[services.postgres]\r\n[services.web]\r\ncommand = "serve"\r\nport = 8000'
    assert "needs a command" in admin.post(f"{TALLY}/services", {"services": "[services.search]"}).text
    page = admin.post(f"{TALLY}/services", {"services": text, "open_hosts": "DB.internal:5433"}, follow=True)
    admin.post(f"{TALLY}/services", fields(page))

    chosen = {
        "services": {"postgres": {}, "web": {"command": "serve", "port": 8000}},
        "open_hosts": ["db.internal:5433"],
    }
    assert Project.objects.get().chosen == chosen


def test_a_repository_cannot_open_a_host(trident, tmp_path):
    repo = Repository.create(tmp_path / "repo", {"trident.toml": 'open_hosts = ["db.internal:5432"]'})
    refusal = trident.post("/projects", {"name": "opens-a-host", "source": str(repo.path)}, 422)
    assert "for an admin to set" in refusal["detail"]


def test_the_api_takes_a_binary_file_and_shows_only_plain_values(trident, repo):
    at = f"/projects/{trident.project(repo)}"
    binary = {"base64": base64.b64encode(b"\xff\x00binary").decode(), "given_to": ["checks"]}
    trident.api.put(f"{at}/files/keys/store.p12", json=binary).raise_for_status()
    trident.api.put(f"{at}/variables/MODE", json={"value": "test", "secret": False, "given_to": ["checks"]})

    listed = [(each["name"], each["value"]) for each in trident.api.get(f"{at}/environment").json()["items"]]
    assert listed == [("MODE", "test"), ("keys/store.p12", None)]
    assert [trident.api.delete(f"{at}/files/keys/store.p12").status_code for _ in range(2)] == [200, 404]


@pytest.mark.parametrize(
    ("kind", "content", "printed"),
    [
        ("variable", 'p"ss/word', ['p\\"ss/word', "p%22ss%2Fword", "cCJzcy93b3Jk"]),
        ("variable", "https://ci:s3%40cret@packages.test/simple", ["s3@cret", "s3%40cret"]),
        ("file", "\ufeffHOST=localhost\r\nexport DB_PASSWORD='hunter22'\r\n", ["hunter22"]),
        ("file", "//npm.test/:_authToken=abcdef12\n", ["abcdef12"]),
        ("file", "machine a.test login ci password hunter22", ["hunter22"]),
        ("file", '{"client": {"secret": "hunter22"}}', ["hunter22"]),
        ("file", "<server><password>hunter22</password></server>", ["hunter22"]),
        ("file", f"BEGIN\n{'Qx' * 32}\nEND", ["Qx" * 32]),
    ],
)
def test_a_secret_is_masked_as_programs_print_it(kind, content, printed):
    (row := Supply(kind=kind, name="it")).fill(content.encode())
    secrets = Secrets.among([row])

    assert [secrets.mask(f"localhost said {each}") for each in printed] == ["localhost said ***"] * len(printed)
