import pytest

from briefs.actions import create_brief
from tests.pages.conftest import admin, browser, new_page, people, project  # noqa: F401
from tests.support.instance import BRIEF
from trident.projects.models import Project


@pytest.fixture
def draft(admin, project):  # noqa: F811
    """Makes drafts in the project, by the admin unless another author is named."""
    return lambda text=BRIEF, by=admin.user, project=project: create_brief(by, project, text)


@pytest.fixture
def secret(db):
    """A project that only the admin can see."""
    return Project.objects.create(name="secret", source="/nowhere", base="main")
