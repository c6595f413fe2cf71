import shutil
from types import SimpleNamespace

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from briefs.block import contract_from
from tests.pages.browsing import DESKTOP, PASSWORD, QUIET
from tests.support.instance import BRIEF, PYTHON
from trident.accounts.models import User
from trident.pipeline.actions import start_run
from trident.projects.actions import add_project, set_role
from trident.projects.agents import save_agent
from trident.projects.models import Agent, Role


def signed_in(name, **fields):
    client = Client()
    client.user = User.objects.create_user(name, password=PASSWORD, **fields)
    client.force_login(client.user)
    return client


@pytest.fixture
def admin(db):
    return signed_in("admin", is_superuser=True)


@pytest.fixture
def project(admin, repo):
    save_agent(admin.user, Agent(), name="forge", kind="command", command=[PYTHON])
    return add_project(admin.user, name="tally", source=str(repo.path))


@pytest.fixture
def people(admin, project):
    """A client for each role on the project, and one for an outsider."""
    clients = {name: signed_in(name) for name in ("viewer", "author", "maintainer", "outsider")}
    for role in Role:
        set_role(admin.user, project, role.name.lower(), role)
    return SimpleNamespace(**clients)


@pytest.fixture
def new_run(admin, project):
    """No worker runs in a view's test, so the run stays as the test leaves it."""
    return lambda brief=BRIEF: start_run(admin.user, project, contract_from(brief), source=brief)


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, beside which Django allows no query. So it ends with its module."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens a browser of its own. A script's error, or a breach of the content security policy, fails the test."""
    contexts, problems = [], []

    def open_page(viewport=DESKTOP, **options):
        context = browser.new_context(viewport=viewport, **options)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
