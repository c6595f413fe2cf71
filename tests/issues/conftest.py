import pytest

pytest.register_assert_rewrite("tests.issues.tracker")

from tests.issues.tracker import Tracker  # noqa: E402
from tests.support.github.fixtures import *  # noqa: E402, F403


@pytest.fixture
def tracker(connect):
    """tracker(moves) is a project that triages every new issue, with an agent that makes those moves."""

    def tracker(triage=None, forge=None, *, issues=None, **options):
        return Tracker.on(connect({"triage": triage or Tracker.PLANS, **(forge or {})}, **options), **(issues or {}))

    return tracker
