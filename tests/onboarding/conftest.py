import pytest

from tests.pages.conftest import admin, browser, new_page, people, project  # noqa: F401
from tests.support.instance import eventually

TEST = "import unittest\n\n\nclass Sums(unittest.TestCase):\n    def test_adds(self):\n        assert 1 + 1 == 2\n"
FILES = {"tests/__init__.py": "", "tests/test_sums.py": TEST, ".gitignore": "built\n__pycache__\n"}
GOOD = {
    "setup": "touch built",
    "checks": {"built": "test -f built", "tests": "python3 -m unittest"},
    "test_one": "python3 -m unittest {test}",
}


class Onboarding:
    """A project with no checks, and its onboarding, through the API."""

    def __init__(self, instance, repo, agent=None, **settings):
        self.instance = instance
        self.project = instance.project(repo, agent, **{"checks": None, **settings})
        self.path = f"/projects/{self.project}/onboarding"

    def get(self):
        return self.instance.api.get(self.path).raise_for_status().json()

    def post(self, action="", expect=200, **body):
        return self.instance.post(self.path + action, body or None, expect)

    def tries(self, **body):
        """Starts it, and returns how it ended."""
        self.post(expect=201, **body)
        eventually(lambda: self.get()["state"] != "running", lambda: f"{self.get()}\n{self.instance.output[-3000:]}")
        return self.get()

    def confirm(self, ended, expect=200, **body):
        return self.post("/confirm", expect, trial=ended["trials"][-1]["id"], **body)

    @property
    def settings(self):
        return self.instance.api.get(f"/projects/{self.project}").json()["settings"]


@pytest.fixture
def onboarding(trident, repo):
    repo.commit(FILES)
    return lambda agent=None, **settings: Onboarding(trident, repo, agent, **settings)
