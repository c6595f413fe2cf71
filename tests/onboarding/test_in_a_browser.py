import pytest
from playwright.sync_api import expect

from tests.onboarding.conftest import FILES, GOOD
from tests.onboarding.test_repairs import repairing
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, create_the_admin, fits, press

TYPED = '[checks]\nbuilt = "test -f built || (echo Build it first; false)"\ntests = "python3 -m unittest"\n'


@pytest.mark.long
def test_a_new_project_goes_from_nothing_to_confirmed_settings(own_trident, repo, new_page, tmp_path):
    repo.commit(FILES)
    page = new_page(PHONE)

    def looks_right(name):
        assert_accessible(page)
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert fits(page)
            page.screenshot(path=tmp_path / f"{name}-{viewport['width']}.png", full_page=True)

    create_the_admin(page, own_trident)
    page.goto(f"{own_trident.url}/settings/new-project")
    page.get_by_label("Name").fill("sums")
    page.get_by_label("Repository").fill(str(repo.path))
    press(page, "Add the project")
    expect(page.get_by_text("No agent is ready")).to_be_visible()
    looks_right("failed")

    narrower = GOOD | {"checks": GOOD["checks"] | {"tests": "python3 -m unittest -k adds"}}
    own_trident.agent({"repair": repairing(narrower) | {"wait": "read"}})
    page.get_by_label("Settings", exact=True).fill(TYPED)
    press(page, "Try these settings")
    expect(page.get_by_text("waiting for read")).to_be_visible()
    expect(page.locator("pre", has_text="Build it first")).to_be_visible()
    looks_right("running")

    own_trident.signal("read")
    expect(page.get_by_text("checks.tests: It may leave tests out.")).to_be_visible()
    looks_right("green")
    page.get_by_label("I have read the agent's changes").check()
    press(page, "Confirm these settings")
    expect(page.get_by_text("Confirmed by owner")).to_be_visible()
    looks_right("confirmed")

    press(page, "Add trident.toml")
    expect(page.get_by_role("heading", name="Add trident.toml").first).to_be_visible()
