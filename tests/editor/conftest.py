from types import SimpleNamespace

import httpx
import pytest

from tests.editor.tabs import FILES
from tests.editor.writing import Editor, signed_in
from tests.pages.browsing import DESKTOP, member, set_role
from tests.pages.conftest import admin, browser, new_page, people, project
from tests.support.repository import Repository

__all__ = ["admin", "browser", "new_page", "people", "project"]


@pytest.fixture
def repo(tmp_path):
    return Repository.create(tmp_path / "repo", FILES)


@pytest.fixture(scope="session")
def writer(trident):
    """One account, signed in once, whose cookies every browser gets."""
    name = member(trident, role="author")
    with httpx.Client(base_url=trident.url, trust_env=False) as client:
        signed_in(client, name)
        cookies = [{"name": key, "value": value, "url": trident.url} for key, value in client.cookies.items()]
    return SimpleNamespace(name=name, cookies=cookies)


@pytest.fixture(scope="session")
def new_project(trident, writer, tmp_path_factory):
    def add(forge=None, **settings):
        repository = Repository.create(tmp_path_factory.mktemp("editor") / "repo", FILES)
        name = trident.project(repository, forge, **settings)
        set_role(trident, name, writer.name, "author")
        return SimpleNamespace(name=name, repo=repository)

    return add


@pytest.fixture(scope="session")
def tally(new_project):
    return new_project()


@pytest.fixture
def new_editor(trident, writer, tally, new_page):
    """Opens a new brief, or the one at `url`, in a browser of its own."""

    def open_editor(text=None, project=tally, url=None, viewport=DESKTOP):
        page = new_page(viewport)
        page.context.add_cookies(writer.cookies)
        editor = Editor(page).open(url or f"{trident.url}/briefs/new?project={project.name}")
        if text:
            editor.paste(text)
        return editor

    return open_editor
