from tests.support.github.fixtures import *  # noqa: F403
