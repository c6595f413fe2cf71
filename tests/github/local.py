"""A connected repository inside the test's own process, where nothing runs unless the test calls it."""

import pytest

from tests.support.github.fixtures import ROLES
from trident.accounts.actions import OPERATOR
from trident.github.client import Client
from trident.github.connecting import connect_app, connect_token
from trident.github.needs import APP_PERMISSIONS, EVENTS
from trident.github.repositories import add_repository

SECRET = "It's a Secret to Everybody"


@pytest.fixture
def shop(github, repo):
    for login in ROLES:
        github.user(login)
    return github.add_repo(repo, roles=dict(ROLES))


@pytest.fixture
def by_app(db, github, shop):
    app = github.add_app("trident", APP_PERMISSIONS, EVENTS)
    github.install(app, shop)
    connection = connect_app(OPERATOR, url=github.url, app_id=app.id, private_key=app.pem, webhook_secret=SECRET)
    return _client(github, connection)


@pytest.fixture
def by_token(db, github, shop):
    return _client(github, connect_token(OPERATOR, url=github.url, token=github.token("owner"), webhook_secret=SECRET))


def _client(github, connection):
    client = Client(add_repository(OPERATOR, connection, repository="owner/shop"))
    github.calls.clear()
    return client
