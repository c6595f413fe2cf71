import re
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from tests.pages import scene
from tests.pages.accessibility import assert_accessible, violations
from tests.pages.browsing import AT_BOTH_WIDTHS, PHONE, fits, member, press, sign_in
from tests.support.instance import BRIEF

# Links in a sentence are exempt, as they are in WCAG.
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, summary, select, textarea, input")]
    .map((each) => each.matches("[type=checkbox], [type=radio]") ? each.labels[0] ?? each : each)
    .filter((each) => each.checkVisibility() && !each.matches(".text-link, .markdown a"))
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => `small target: ${each.offsetWidth}×${each.offsetHeight} ${each.outerHTML.slice(0, 120)}`)"""
LINKS = """() => [...document.links].filter((link) => link.origin === location.origin && !link.download)
    .map((link) => link.pathname + link.search)"""


def test_the_queue_and_a_card_are_accessible_with_their_menus_open(trident, repo, new_page):
    run = trident.run(repo)
    run.asks("plan")
    page = new_page()
    sign_in(page, trident, member(trident, run.project))
    for button in ("Search and filter", "Snooze", "Keys"):
        press(page, button)
        assert_accessible(page)


@pytest.mark.long
@pytest.mark.timeout(900)
@AT_BOTH_WIDTHS
def test_axe_finds_nothing_on_any_page(own_trident, new_page, viewport):
    """Follows every link, so a new page is checked as soon as something leads to it."""
    page, found = new_page(viewport, has_touch=viewport is PHONE), []

    def check(name):
        page.wait_for_load_state()
        lines = violations(page) + ([] if fits(page) else ["it scrolls sideways"])
        if viewport is PHONE and urlsplit(page.url).path.startswith(("/decisions", "/settings")) and "diff" not in name:
            lines += page.evaluate(SMALL_TARGETS)
        found.extend(f"{name}: {line}" for line in lines)

    def look_at(path):
        page.goto(own_trident.url + path)
        if page.locator("[ws-connect]").count():
            page.wait_for_selector("[data-socket=live]")
        check(path)

    for path in ("/login", urlsplit(own_trident.first_run_link).path, "/welcome/used", "/phone/used", "/offline"):
        look_at(path)
    paths = scene.set_up(own_trident, page)
    page.goto(f"{own_trident.url}/briefs/new")
    page.get_by_text("Text", exact=True).click()
    page.get_by_label("Brief as text").fill(BRIEF)
    page.wait_for_url(re.compile(r"/briefs/\d+"))

    waiting, seen = ["/", "/start", paths.run, paths.merged, *paths.cards.values()], set()
    for path in waiting:
        if not page.request.get(own_trident.url + path).headers["content-type"].startswith("text/html"):
            continue
        look_at(path)
        for link in page.evaluate(LINKS):
            if (route := resolve(urlsplit(link).path).route) not in seen:
                seen.add(route)
                waiting += [link] if link not in waiting else []
    assert {"notices", "briefs", "briefs/new", "runs", "settings"} <= seen
    look_at("/nowhere")
    page.goto(f"{own_trident.url}/notices")
    press(page, "Sign a phone in with a QR code")
    page.wait_for_url("**/phone")
    check("the code for a phone")
    page.goto(f"{own_trident.url}/briefs/import")
    page.locator("#files").set_input_files({"name": "a.md", "mimeType": "text/markdown", "buffer": BRIEF.encode()})
    page.get_by_label("Project").select_option(label="ledger")
    press(page, "Import")
    page.wait_for_url("**/briefs/imports/*")
    check("an import")

    own_trident.api.put("/pause", json={"paused": True}).raise_for_status()
    look_at(paths.cards["plan"])
    press(page, "Request changes")
    page.get_by_text("Say what should change.").wait_for()
    check("a refused reply")
    press(page, "Park")
    page.get_by_role("button", name="Undo").wait_for()
    check("the time to undo")
    page.goto(own_trident.url + paths.cards["plan"])
    check("a closed card")
    assert not found, "\n".join(found)
