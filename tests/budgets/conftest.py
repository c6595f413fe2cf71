from tests.agents.conftest import claude, codex, vendor  # noqa: F401
from tests.notices.test_dispatch import post  # noqa: F401
from tests.pages.conftest import admin, browser, new_page, new_run, people, project  # noqa: F401
