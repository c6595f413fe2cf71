import pytest

from tests.pulls.stage import Stage
from tests.support.github.fixtures import *  # noqa: F403


@pytest.fixture
def stage(connect, repo):
    """A project on GitHub whose plans need no approval, and which gives CI no time to show itself."""

    def stage(forge=None, argus=None, **options):
        return Stage(connect(forge, argus, **{"plan_gate": "auto", "ci_grace": 0} | options), repo)

    return stage
