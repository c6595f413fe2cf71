"""git and the API over TLS, with a company's own authority and an operator's own git settings."""

import os
import random

import pytest
from django.core.exceptions import ValidationError

from tests.notices.services import certificate
from tests.support.github.server import GitHub
from trident.accounts.actions import OPERATOR
from trident.github.connecting import connect_token
from trident.projects.models import Project
from trident.remotes.plain import PlainGit
from trident.remotes.remote import Refused, RemoteError
from trident.sandbox.authorities import OWN, trust_company
from trident.vcs.mirror import Mirror

pytestmark = pytest.mark.long


@pytest.fixture
def github(tmp_path, monkeypatch):
    tls = certificate(tmp_path)
    for name in OWN:
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("TRIDENT_CA_FILE", tls.path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    trust_company(os.environ, tmp_path / "authorities.pem")
    stand_in = GitHub(tmp_path / "github", tls.context)
    yield stand_in
    stand_in.close()
    assert not stand_in.problems


def commit_on(mirror, parent, content=b"work"):
    blob = mirror.run("hash-object", "-w", "--stdin", stdin=content).stdout.strip()
    tree = mirror.run("mktree", stdin=b"100644 blob %s\twork.bin\n" % blob).stdout.decode().strip()
    return mirror.commit(tree, [parent], "Work\n")


def test_a_large_commit_is_pushed_with_the_token_though_the_operators_git_rewrites_the_address(
    by_app, github, shop, repo, tmp_path
):
    for key in ("insteadOf", "pushInsteadOf"):
        repo.git("config", "--file", tmp_path / "gitconfig", f"url.{tmp_path}/elsewhere/.{key}", f"{github.url}/")
    project = Project.objects.get()
    assert project.source.startswith("https://")
    # Past a megabyte, git sends its request in chunks.
    commit = commit_on(project.mirror, project.remote.tips("main")["main"], random.Random(1).randbytes(2_000_000))

    project.remote.move("work", commit, expected="")
    assert shop.heads()["work"] == commit
    project.remote.delete("work", expected=commit)
    assert list(shop.heads()) == ["main"]


@pytest.mark.parametrize(
    ("reason", "needs_a_person"),
    [
        ("refusing to allow a GitHub App to create or update workflow `ci.yml` without `workflows` permission", True),
        ("Unable to determine if workflow can be created or updated due to timeout", False),
        ("Internal Server Error", False),
    ],
)
def test_a_rejected_push_gives_its_reason_and_githubs_own_failure_is_no_refusal(by_app, github, reason, needs_a_person):
    project = Project.objects.get()
    github.push_failures.append(reason)
    with pytest.raises(RemoteError, match=reason) as raised:
        project.remote.move("work", commit_on(project.mirror, project.tip), expected="")
    assert isinstance(raised.value, Refused) == needs_a_person


def test_a_plain_remote_signs_in_with_the_operators_credential_helper(github, shop, repo, tmp_path):
    remote = PlainGit(f"{shop.web_url}.git", Mirror(tmp_path / "mirror"))
    remote.mirror.create(like=repo.tip())
    with pytest.raises(RemoteError, match="could not read Username"):
        remote.survey()

    (tmp_path / "credentials").write_text(f"{github.git_url(shop, 'owner')}\n")
    repo.git("config", "--file", tmp_path / "gitconfig", "credential.helper", f"store --file={tmp_path}/credentials")
    commit = commit_on(remote.mirror, remote.tips("main")["main"])
    remote.move("main", commit, expected=repo.tip())
    assert shop.heads()["main"] == commit


def test_a_server_with_an_unknown_certificate_gets_no_token_and_the_remedy_is_named(db, github, monkeypatch):
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    with pytest.raises(ValidationError, match="TRIDENT_CA_FILE"):
        connect_token(OPERATOR, url=github.url, token=github.token("owner"))
    assert github.calls == []
