"""Proofs and a red target, as people see them."""

import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, follow, member, sign_in
from tests.pages.conftest import admin, browser, new_page, project
from tests.proofs.stories import ADDS, BUGGY, FIXED, TWO_FIXES, UNITTEST, builds, case, plans
from trident.projects.actions import change_project, refresh_tip

__all__ = ["admin", "browser", "new_page", "project"]


def test_the_settings_page_suggests_a_command_until_there_is_one(admin, project, repo):
    repo.commit({"go.mod": "module calc\n", "uv.lock": "", "pyproject.toml": "[tool.pytest]\n"})
    refresh_tip(admin.user, project)
    page = f"/settings/projects/{project.name}"
    assert "go test -count=1" in admin.get(page).text
    assert "uv run python -m pytest {test}" in admin.get(page).text

    change_project(admin.user, project, settings={"test_one": "make one T={test}"})
    assert "Suggested for" not in admin.get(page).text


def open_card(page, run, kind):
    page.goto(f"{run.instance.url}/decisions/{run.asks(kind)['id']}")


def assert_usable(page, picture):
    assert_accessible(page)
    for viewport in (DESKTOP, PHONE):
        page.set_viewport_size(viewport)
        assert fits(page)
        page.screenshot(path=picture.with_suffix(f".{viewport['width']}.png"), full_page=True)


@pytest.mark.long
def test_the_cards_show_what_will_have_no_test_and_both_outputs(trident, repo, new_page, tmp_path):
    repo.commit({"calc.py": BUGGY})
    files = {"calc.py": FIXED, "tests/test_calc.py": case(ADDS, "print('<b>' * 2, calc.half(2))")}
    names = [f"tests.test_calc.Sums.test_{number}" for number in (1, 2)]
    brief = TWO_FIXES.replace("OUT OF", "- F3 (closes G2): Describe both.\nOUT OF")
    forge = {"plan": plans(files, untested=[{"fix": "F3", "reason": "It is prose."}]), "build": builds(files, *names)}
    run = trident.run(repo, forge, brief=brief, test_one=UNITTEST, max_rounds=1)
    page = new_page(PHONE)
    sign_in(page, trident, member(trident, run.project))
    open_card(page, run, "plan")
    expect(page.get_by_text("F3 will have no test: It is prose.")).to_be_visible()
    run.decide("plan")

    open_card(page, run, "merge")
    expect(page.locator(".verdict")).to_have_text(["Proven", "Not proven", "No proof"])
    page.get_by_text("Both outputs").first.click()
    expect(page.get_by_text("-1 != 5")).to_be_visible()
    expect(page.locator(".output").last).to_contain_text("<b><b>")
    assert_usable(page, tmp_path / "merge")
    follow(page, "Whole log")
    expect(page.get_by_text("-1 != 5").first).to_be_visible()


@pytest.mark.long
def test_a_red_targets_card_opens_the_brief_that_repairs_it(trident, repo, new_page, tmp_path):
    run = trident.run(repo, checks={"tests": "echo '1 failed'; false"}, plan_gate="auto")
    page = new_page(PHONE)
    sign_in(page, trident, member(trident, run.project))
    open_card(page, run, "stuck")
    assert_usable(page, tmp_path / "red")
    address = page.get_by_role("link", name="Open the brief").get_attribute("href")
    follow(page, "Open the brief")
    expect(page.get_by_label("Title")).to_have_value("Repair the checks on main")

    outsider = new_page()
    sign_in(outsider, trident, member(trident, trident.project(repo)))
    assert outsider.goto(trident.url + address).status == 404
