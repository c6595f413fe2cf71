import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, create_the_admin, fits, follow, press


@pytest.mark.long
@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_an_admin_creates_an_app_and_picks_a_repository(own_trident, github, shop, new_page, viewport):
    page = new_page(viewport)

    def looks_right():
        assert_accessible(page)
        assert fits(page)

    create_the_admin(page, own_trident)
    page.goto(f"{own_trident.url}/settings")
    follow(page, "Connect GitHub")
    page.get_by_label("Server").fill(github.url)
    looks_right()
    press(page, "Continue")
    expect(page.get_by_text("it will poll for changes")).to_be_visible()
    looks_right()
    press(page, "Create the App on GitHub")
    follow(page, "Create GitHub App")
    follow(page, "Install")
    page.get_by_label("Repository", exact=True).select_option("owner/shop")
    looks_right()
    press(page, "Add the project")
    expect(page.get_by_role("heading", name="Onboarding")).to_be_visible()
    page.goto(page.url.removesuffix("/onboarding"))
    follow(page, "On GitHub as trident-")

    del github.installations[0].permissions["statuses"]
    press(page, "Check again")
    expect(page.get_by_text("Commit statuses (write)")).to_be_visible()
    looks_right()
    follow(page, "Replace the key")
    expect(page.get_by_label("Server")).to_have_value(github.url)
    looks_right()
