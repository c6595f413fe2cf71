import httpx
import pytest

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, follow, member, press, sign_in
from tests.pages.conftest import browser, new_page  # noqa: F401


@pytest.mark.long
def test_a_person_makes_a_token_reads_the_reference_and_revokes_the_token(trident, new_page, tmp_path):  # noqa: F811
    page, asked = new_page(PHONE), []
    page.on("request", lambda request: asked.append(request.url))
    sign_in(page, trident, member(trident))
    page.goto(f"{trident.url}/settings")
    follow(page, "Tokens")
    page.get_by_label("Name", exact=True).fill("laptop")
    press(page, "Make the token")
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}

    def status():
        return httpx.get(f"{trident.url}/api/v1/token", headers=headers, trust_env=False).status_code

    def look(name):
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            page.screenshot(path=tmp_path / f"{name}-{viewport['width']}.png")
            assert fits(page)

    assert status() == 200
    look("tokens")
    assert_accessible(page)
    press(page, "Revoke laptop")
    page.get_by_text("Revoked").wait_for()
    assert status() == 401

    follow(page, "the API")
    page.get_by_text("Settle or park it").click()
    page.get_by_role("link", name="DecisionBody").wait_for()
    look("reference")
    assert all(url.startswith(trident.url) for url in asked)
