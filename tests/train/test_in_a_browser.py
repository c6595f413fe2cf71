import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, member, sign_in
from tests.pages.conftest import browser, new_page  # noqa: F401
from tests.train.changes import rests_on
from tests.train.test_stacks import stacked


@pytest.mark.long
def test_a_restacked_childs_card_shows_its_own_work_and_what_it_lands_after(trident, origin, new_page):  # noqa: F811
    parent, child = stacked(trident, origin, fix={"a": "touch more.txt"})
    parent.decide("merge", "request_changes", "More")
    card = rests_on(child, parent.asks("merge")["subject"]["head"])
    page = new_page(PHONE)
    sign_in(page, trident, member(trident, child.project))

    for viewport in (PHONE, DESKTOP):
        page.set_viewport_size(viewport)
        page.goto(f"{trident.url}/decisions/{card['id']}")
        expect(page.get_by_role("link", name=f"Lands after run {parent.id}")).to_be_visible()
        expect(page.get_by_role("link", name="Full diff")).to_contain_text("1 file")
        expect(page.get_by_text("Its own diff is the same.")).to_be_visible()
        assert_accessible(page)
        assert fits(page)
