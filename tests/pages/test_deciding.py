"""Deciding in Chromium: with two people, by key, and over a connection that fails."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import AT_BOTH_WIDTHS, DESKTOP, PHONE, fits, follow, member, press, sign_in
from tests.support.instance import BRIEF, Instance
from tests.support.repository import ENV


@pytest.fixture(scope="module")
def trident(tmp_path_factory):
    """Its time to undo never runs out in a test."""
    with Instance(tmp_path_factory.mktemp("deciding"), {"TRIDENT_UNDO_SECONDS": "600"}) as instance:
        yield instance


def titled(title):
    return BRIEF.replace("Record the work", title)


@pytest.fixture
def plans(trident, repo):
    project, runs = trident.project(repo), []
    for title in ("First", "Second", "Third"):
        runs.append(trident.submit(project, titled(title)))
        runs[-1].asks("plan")
    return runs


@pytest.fixture
def visit(trident, new_page):
    def signed_in(run, viewport=DESKTOP, before=lambda page: None):
        page = new_page(viewport, has_touch=viewport is PHONE, permissions=["clipboard-read", "clipboard-write"])
        page.name = member(trident, run.project)
        before(page)
        sign_in(page, trident, page.name)
        return page

    return signed_in


def shows(page, title):
    expect(page.locator("#card-title")).to_have_text(title)
    page.wait_for_selector("[data-socket=live]")


@AT_BOTH_WIDTHS
def test_two_people_settle_a_plan_and_a_merge_and_each_sees_what_the_other_did(trident, repo, visit, viewport):
    run = trident.run(repo, brief=titled("First"))
    run.asks("plan")
    one, other = visit(run, viewport), visit(run, viewport)
    for page in (one, other):
        follow(page, "Ready to build")
    other.get_by_label("Message").fill("Wait for me")
    one.get_by_label("Message").fill("Smaller steps")
    press(one, "Request changes")
    expect(other.get_by_text(f"{one.name} has already settled this decision")).to_be_visible()
    expect(other.get_by_role("button", name="Approve")).to_be_hidden()
    expect(other.get_by_label("Message")).to_have_value("Wait for me")

    press(one, "Undo")
    expect(one.get_by_label("Message")).to_have_value("Smaller steps")
    expect(other.get_by_role("button", name="Approve")).to_be_visible()
    press(other, "Approve")
    expect(one.get_by_text(f"{other.name} has already settled")).to_be_visible()
    press(other, "Undo")

    run.decide("plan")
    follow(one, "Show the new card")
    assert fits(one)
    press(one, "Merge")
    expect(one.get_by_text("Approved the merge of")).to_be_visible()
    assert run.get("/receipt")["decisions"][-1]["by"] == one.name


@pytest.mark.long
@AT_BOTH_WIDTHS
def test_a_card_that_is_replaced_while_the_socket_is_dead_cannot_be_approved(trident, repo, visit, viewport):
    run = trident.run(repo, plan_gate="auto")
    run.asks("merge")
    page = visit(run, viewport)
    page.route_web_socket("**/live/**", lambda socket: None)
    follow(page, "Passed review")
    page.get_by_label("Message").fill("Looks fine")
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("Looks fine")

    run.stop()
    repo.git("switch", run["branch"])
    pushed = repo.commit({"by-hand.txt": "Mine\n"})
    repo.git("switch", "main")
    trident.post(f"/runs/{run.id}/take_over")
    trident.post(f"/runs/{run.id}/hand_back")
    run.asks("merge")
    press(page, "Merge")
    expect(page.get_by_role("alert").filter(visible=True)).to_contain_text("That card was replaced")
    expect(page.get_by_text(pushed)).to_be_visible()
    expect(page.get_by_label("Message")).to_have_value("Looks fine")
    assert run["state"] == "merge_gate"


@AT_BOTH_WIDTHS
def test_a_socket_that_dies_in_silence_is_noticed_and_the_page_catches_up(plans, visit, viewport):
    line = {"is_up": True}

    def relay(socket):
        socket.connect_to_server().on_message(lambda message: line["is_up"] and socket.send(message))

    def tap_the_line(page):
        page.clock.install()
        page.route_web_socket("**/live/**", relay)

    page = visit(plans[0], viewport, tap_the_line)
    line["is_up"] = False
    plans[1].stop()
    page.clock.fast_forward("10:00")
    expect(page.get_by_text("Offline.")).to_be_visible()
    expect(page.get_by_role("link", name="Second")).to_contain_text("Ready to build")

    line["is_up"] = True
    page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("link", name="Second")).to_contain_text("Stopped")
    expect(page.get_by_text("Offline.")).to_be_hidden()
    expect(page.locator("[data-open-decisions]")).to_have_text("2")


def test_keys_move_snooze_and_decide_but_a_held_or_stray_key_decides_nothing(plans, visit):
    page = visit(plans[0])
    keys, approve = page.keyboard, page.get_by_role("button", name="Approve")
    keys.press("j")
    shows(page, "Second")
    keys.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("ApproveAEnter")
    keys.press("Escape")

    keys.press("r")
    keys.type("a map")
    keys.press("Escape")
    page.locator("body").dispatch_event("keydown", {"key": "a", "isComposing": True})
    expect(approve).not_to_be_focused()
    expect(page.get_by_label("Message")).to_have_value("a map")

    keys.down("a")
    keys.down("Enter")
    shows(page, "Third")
    for key in ("a", "Enter", "a", "Enter"):
        keys.down(key)
    expect(approve).not_to_be_focused()
    keys.up("a")
    keys.press("a")
    keys.down("Enter")
    keys.up("Enter")
    expect(approve).to_be_focused()
    expect(approve).not_to_have_attribute("aria-busy", "true")
    assert [bool(run.open_decision()) for run in plans] == [True, False, True]

    keys.press("z")
    shows(page, "Second")
    keys.press("r")
    keys.press("Control+Enter")
    expect(page.get_by_text("Requested changes to “Second”")).to_be_visible()
    shows(page, "Third")
    keys.press("s")
    keys.press("2")
    shows(page, "First")
    expect(page.get_by_role("heading", name="Snoozed")).to_be_visible()


def test_a_search_outlasts_live_changes_and_the_list_stays_still_under_a_finger(trident, plans, visit):
    page = visit(plans[0])
    rows = page.locator("#rows li[id^=decision]")
    page.keyboard.press("/")
    page.keyboard.type("ir")
    expect(rows).to_contain_text(["First", "Third"])
    expect(rows).to_have_count(2)
    trident.submit(plans[0].project, titled("Other")).asks("plan")
    trident.submit(plans[0].project, titled("Fair")).asks("plan")
    expect(rows).to_contain_text(["First", "Third", "Fair"])
    expect(rows).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_be_focused()

    rows.nth(1).hover()
    page.mouse.down()
    plans[0].stop()
    expect(page.locator("[data-open-decisions]")).to_have_text("4")
    expect(rows).to_have_count(3)
    page.mouse.up()
    shows(page, "Third")
    expect(rows).to_have_count(2)
    expect(page.get_by_role("searchbox")).to_have_value("ir")


@pytest.mark.long
def test_the_copied_command_checks_the_change_out(trident, repo, visit, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    run = trident.run(repo, plan_gate="auto")
    run.asks("merge")
    page = visit(run)
    page.keyboard.press("c")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    command = page.evaluate("() => navigator.clipboard.readText()")
    subprocess.run(command, shell=True, cwd=clone.path, env=ENV, check=True)
    assert clone.tip() == run["head"]


def test_words_typed_beside_the_reply_box_snooze_nothing(plans, visit):
    page = visit(plans[0])
    page.keyboard.type("so what")
    page.keyboard.press("Enter")
    expect(page.locator("#snoozes")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.reload()
    expect(page.locator("[data-open-decisions]")).to_have_text("3")


def test_reloading_a_refused_decision_does_not_send_it_again(trident, repo, visit):
    run = trident.run(repo)
    run.asks("plan")
    page = visit(run)
    page.route_web_socket("**/live/**", lambda socket: None)
    follow(page, "Ready to build")
    run.decide("plan", "park")
    press(page, "Approve")
    expect(page.get_by_text("That came too late")).to_be_visible()
    run.resume()
    assert page.reload().request.method == "GET"
    assert run.open_decision()


@pytest.mark.long
def test_a_button_that_has_just_appeared_or_moved_ignores_the_pointer(trident, repo, visit):
    run = trident.run(repo, plan_gate="auto")
    run.asks("merge")
    page = visit(run)
    take_over = page.get_by_role("button", name="Take over")
    expect(take_over).to_have_css("pointer-events", "auto")
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    try:
        trident.api.put("/pause", json={"paused": True}).raise_for_status()
        expect(page.get_by_text("has paused everything.").first).to_be_visible()
        expect(take_over).to_have_css("pointer-events", "none")
    finally:
        trident.api.put("/pause", json={"paused": False}).raise_for_status()
    run.decide("merge", "park")
    expect(page.get_by_role("button", name="Resume")).to_have_css("pointer-events", "none")
