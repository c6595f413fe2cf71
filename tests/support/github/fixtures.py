"""Fixtures for a project on the stand-in. Import them into a conftest.py with `import *`."""

import itertools
from dataclasses import dataclass
from typing import Any

import pytest

from tests.support.github.server import GitHub
from tests.support.github.webhooks import Hook
from tests.support.instance import Instance
from trident.github.needs import APP_PERMISSIONS, EVENTS

__all__ = ["connect", "github", "polling_trident"]
POLLING = {"TRIDENT_GITHUB_POLL_SECONDS": "0.2"}
# "owner" is the admin, and owns the personal token.
ROLES = {"teammate": "write", "outsider": "read"}
_numbers = itertools.count(1)


@dataclass
class Connected:
    trident: Instance
    github: GitHub
    repo: Any
    project: str
    connection: int
    installation: Any

    def submit(self, *brief):
        return self.trident.submit(self.project, *brief)

    def ask(self, login, verb, path, body=None):
        """A person's request about the repository, which must succeed."""
        response = self.github.client(login).request(verb, f"/repos/{self.repo.full_name}/{path}", json=body)
        assert response.is_success, (response.text, self.github.problems)
        return response.json() if response.content else None


def connect_project(trident, github, source, forge=None, argus=None, *, by="app", webhooks=True, **settings):
    """`forge`, `argus` and `settings` are as for Instance.project."""
    repo = github.add_repo(source, f"owner/shop-{next(_numbers)}", roles=dict(ROLES))
    for login in ROLES:
        github.user(login)
    secret, installation = "a secret for webhooks", None
    if by == "app":
        app = github.add_app(f"trident-{next(_numbers)}", APP_PERMISSIONS, EVENTS)
        installation = github.install(app, repo)
        credential = {"app_id": app.id, "private_key": app.pem}
    else:
        credential = {"token": github.token("owner")}
    connection = trident.post("/github/connections", {"url": github.url, "webhook_secret": secret, **credential}, 201)
    if webhooks:
        github.webhooks.receiver = trident.url
        github.webhooks.hooks.append(Hook(connection["webhook_url"], secret, EVENTS, lambda each: each is repo))
    project = add_project(trident, connection["id"], repo.full_name, forge, argus, **settings)
    github.calls.clear()
    github.writes.clear()
    return Connected(trident, github, repo, project, connection["id"], installation)


def add_project(trident, connection, full_name, forge=None, argus=None, **settings):
    builder, reviewers = trident.agent(forge), [trident.agent(vendor="a"), trident.agent(argus, vendor="b")]
    crew = {"planner": builder, "builder": builder, "reviewers": reviewers, "checks": {"tests": "true"}}
    body = {"repository": full_name, "settings": crew | settings}
    return trident.post(f"/github/connections/{connection}/projects", body, 201)["project"]


@pytest.fixture
def github(tmp_path):
    stand_in = GitHub(tmp_path / "github")
    yield stand_in
    stand_in.close()
    assert not stand_in.problems, "\n".join(dict.fromkeys(stand_in.problems))


@pytest.fixture(scope="session")
def polling_trident(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("polling"), POLLING) as instance:
        yield instance


@pytest.fixture
def connect(request, github, repo):
    """connect(forge, argus, by="app" or "token", webhooks=True, trident=None, **settings) puts `repo` on GitHub."""

    def connect(forge=None, argus=None, *, trident=None, webhooks=True, **options):
        trident = trident or request.getfixturevalue("trident" if webhooks else "polling_trident")
        return connect_project(trident, github, repo, forge, argus, webhooks=webhooks, **options)

    return connect
