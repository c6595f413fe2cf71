import pytest
from playwright.sync_api import expect

from tests.batches.stage import landed, writing
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, follow, member, press, sign_in
from tests.pages.conftest import browser, new_page  # noqa: F401
from tests.roadmaps.stage import SPEC, milestone, proposing
from tests.support.instance import AUTO


@pytest.mark.long
def test_a_pasted_spec_is_planned_edited_started_and_replanned_on_a_phone(trident, repo, new_page, tmp_path):  # noqa: F811
    moves = [
        proposing(milestone("M3", "S2", "euros"), milestone("M2", "S3", "basket"), when="Think of the euro."),
        proposing(milestone("M1", "S2", "prices", "list"), milestone("M2", "S3", "cart", after=["M1"])),
    ]
    project = trident.project(repo, {"roadmap": moves, "build": writing("prices", "list")}, **AUTO)
    page = new_page(PHONE)
    sign_in(page, trident, member(trident, project))

    def look(name):
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert fits(page)
            page.screenshot(path=tmp_path / f"{name}-{viewport['width']}.png", full_page=True)
        assert_accessible(page)

    follow(page, "Briefs")
    follow(page, "Roadmaps")
    follow(page, "New roadmap")
    page.get_by_label("A spec that I paste").check()
    page.get_by_label("Spec", exact=True).fill(SPEC)
    look("new")
    press(page, "Make the roadmap")

    follow(page, "Edit M1")
    page.get_by_label("Acceptance checks").fill("test -f list.txt")
    press(page, "Save")
    expect(page.get_by_text("Write each line as")).to_be_visible()
    look("milestone")
    page.get_by_label("Acceptance checks").fill("the <b>list</b>: test -f list.txt")
    press(page, "Save")
    follow(page, "Read the checks and start")
    expect(page.get_by_text("the <b>list</b>")).to_be_visible()
    page.get_by_label("M2: Ship cart").uncheck()
    look("start")
    press(page, "Allow these commands, and start")

    page.get_by_text("Replan with a note").click()
    page.get_by_label("What should the planner know?").fill("Half a thought")
    expect(page.locator("#M1 .badge")).to_have_text("Complete", timeout=180_000)
    expect(page.get_by_label("What should the planner know?")).to_have_value("Half a thought")
    assert landed(repo) == ["prices", "list"]
    look("complete")

    follow(page, "Edit the spec")
    page.get_by_label("Spec", exact=True).fill(SPEC.replace("list of prices", "list in euros"))
    look("spec")
    press(page, "Save")
    expect(page.get_by_text("This roadmap needs a replan")).to_be_visible()
    page.get_by_text("Replan with a note").click()
    page.get_by_label("What should the planner know?").fill("Think of the euro.")
    press(page, "Send and replan")
    expect(page.get_by_text("Archives “Add cart”")).to_be_visible()
    look("proposal")
    press(page, "Accept")
    expect(page.locator("#M3")).to_contain_text("Add euros")
    follow(page, "Back to Roadmaps")
    expect(page.get_by_text("1 of 3 milestones complete")).to_be_visible()
    look("list")

    follow(page, "Roadmap of")
    page.get_by_text("Delete this roadmap").click()
    press(page, "Delete")
    expect(page.get_by_text("No roadmaps yet")).to_be_visible()
