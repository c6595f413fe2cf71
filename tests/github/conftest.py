from tests.github.local import by_app, by_token, shop  # noqa: F401
from tests.pages.conftest import admin, browser, new_page  # noqa: F401
from tests.support.github.fixtures import *  # noqa: F403
