from tests.pages.conftest import admin, browser, new_page, people, project  # noqa: F401
from tests.sandbox.conftest import web  # noqa: F401
