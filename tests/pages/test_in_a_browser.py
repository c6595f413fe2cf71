import shlex

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import AT_BOTH_WIDTHS, PHONE, create_the_admin, fits, follow, member, press, sign_in
from tests.pages.records import MARKUP
from tests.support.instance import BRIEF, PYTHON, SCRIPTED_AGENT, Instance
from tests.support.repository import Repository


def asking(*questions):
    """A planner that asks until a person has answered."""
    return {"plan": [{"if": "What people have said"}, {"result": {"questions": list(questions)}}]}


@pytest.fixture
def own_trident(tmp_path):
    """A new server, whose runs go on soon after a decision."""
    with Instance(tmp_path / "trident", {"TRIDENT_UNDO_SECONDS": "1"}) as instance:
        yield instance


def test_the_first_run_link_leads_through_the_sample_to_a_merge_while_a_second_tab_watches(own_trident, new_page):
    page = new_page()
    create_the_admin(page, own_trident)
    expect(page.get_by_role("heading", name="Welcome to Trident")).to_be_visible()
    second = page.context.new_page()
    second.goto(own_trident.url)
    second.wait_for_selector("[data-socket=live]")
    second.evaluate("() => window.neverReloaded = true")
    rows = second.get_by_role("region", name="Queue")
    expect(rows).to_contain_text("Nothing needs you")

    press(page, "Run the scripted sample")
    expect(rows).to_contain_text("Ready to build")
    expect(rows).to_contain_text("Scripted")
    expect(second.get_by_role("button", name="Approve")).to_be_visible()
    press(page, "Approve")
    expect(second.get_by_text("owner has already settled this decision")).to_be_visible()
    expect(rows).to_contain_text("Passed review")

    expect(page.get_by_text("sample-argus-2 (scripted): met.").first).to_be_visible()
    expect(page.get_by_text("Cost unknown").first).to_be_visible()
    follow(page, "Full diff")
    expect(page.get_by_text("tally/total.py", exact=True)).to_be_visible()
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("Wants a change")
    follow(page, "Merge card")
    press(page, "Merge")
    expect(rows).to_contain_text("Merged today")
    expect(rows.get_by_role("link", name="Add an agent")).to_be_visible()
    assert second.evaluate("() => window.neverReloaded")

    follow(page, "Round invoice totals once")
    follow(page, "Receipt")
    sample = Repository(own_trident.home / "samples" / "tally")
    expect(page.get_by_text(sample.tip("main"))).to_be_visible()
    assert sample.git("log", "-1", "--format=%s") == "Round invoice totals once"
    page.goto(own_trident.first_run_link)
    expect(page.get_by_role("heading", name="This link has been used")).to_be_visible()


@pytest.mark.long
def test_an_admin_adds_an_agent_and_a_project_and_pastes_a_brief(own_trident, new_page, repo):
    page = new_page(PHONE)
    create_the_admin(page, own_trident)
    follow(page, "Add an agent")
    held = []
    page.route("**/settings/install/*", lambda route: held.append(route))
    with page.expect_request("**/settings/install/codex"):
        page.get_by_role("button", name="Install Codex").click()
    expect(page.get_by_text("Installing.").filter(visible=True)).to_have_count(1)
    held.pop().abort()
    expect(page.get_by_text("That did not go through.")).to_be_visible()

    page.get_by_label("Name").fill("two words")
    page.get_by_label("API key").fill("dummy-key")
    page.get_by_label("Command", exact=True).fill(PYTHON)
    press(page, "Add the agent")
    expect(page.get_by_text("A name has only letters")).to_be_visible()
    expect(page.get_by_label("API key")).to_have_value("dummy-key")
    page.get_by_label("API key").clear()
    page.get_by_label("Name").fill("helper")
    page.get_by_label("Kind").select_option("command")
    page.get_by_label("Command", exact=True).fill(shlex.join([PYTHON, SCRIPTED_AGENT, "{}", str(own_trident.signals)]))
    press(page, "Add the agent")

    follow(page, "Add a project")
    page.get_by_label("Name").fill("notes")
    page.get_by_label("Repository").fill(str(repo.path))
    page.get_by_label("Checks").fill("made: test -f work.txt\nfilled: grep round work.txt")
    press(page, "Add the project")
    expect(page.get_by_text("helper plans, and helper builds")).to_be_visible()
    assert fits(page)

    follow(page, "Write a brief")
    expect(page.get_by_label("Title")).to_be_focused()
    page.get_by_text("Text", exact=True).click()
    page.get_by_label("Brief as text").fill(BRIEF)
    press(page, "Submit brief")

    follow(page, "Open the card")
    press(page, "Approve")
    follow(page, "Passed review")
    expect(page.get_by_text("The review had only one vendor")).to_be_visible()
    assert fits(page)
    press(page, "Merge")
    expect(page.get_by_text("Merged today")).to_be_visible()
    assert repo.show("work.txt") == "round 1"


@pytest.mark.long
@AT_BOTH_WIDTHS
def test_questions_and_a_stuck_run_are_settled_one_after_another(trident, new_page, repo, viewport):
    one = trident.run(repo, asking({"text": f"Which {MARKUP}?", "options": ["Tabs", "Spaces"]}))
    one.asks("question")
    two = trident.run(repo, asking({"text": "Colour?", "options": ["Red", "Blue"]}, {"text": "Name?"}))
    two.asks("question")
    stuck = trident.run(repo, {"plan": [{"if": "Take it slowly"}, {"sh": "echo out of ink", "exit": 3}]})
    stuck.asks("stuck")
    page = new_page(viewport)
    sign_in(page, trident, member(trident, one.project, two.project, stuck.project))

    follow(page, f"Which {MARKUP}?")
    press(page, "Spaces")
    page.get_by_label("Blue").check()
    page.get_by_label("Blue").press("Enter")
    press(page, "Send the answer")
    expect(page.get_by_text("This question has no answer yet.")).to_be_visible()
    page.get_by_label("Your answer").fill("Tally")
    press(page, "Send the answer")

    expect(page.get_by_text("A breakdown says nothing about the change.")).to_be_visible()
    follow(page, "Broke down, no verdict")
    expect(page.get_by_role("log")).to_contain_text("out of ink")
    assert fits(page)
    page.go_back()
    page.get_by_label("Message").fill("Take it slowly")
    press(page, "Retry")
    expect(page.get_by_text("Retrying")).to_be_visible()

    for run, words in [(one, "\nSpaces\n"), (two, "1. Blue\n\n2. Tally"), (stuck, "Take it slowly")]:
        run.asks("plan")
        assert words in run.attempts("plan")[-1]["input"]


def test_a_half_typed_reply_outlasts_updates_and_its_own_card(trident, new_page, repo):
    run = trident.run(repo)
    run.asks("plan")
    page = new_page()
    sign_in(page, trident, member(trident, run.project))
    reply = page.get_by_label("Message")
    reply.press_sequentially("Half\nof it")

    trident.submit(run.project, BRIEF.replace("Record the work", "Another"))
    expect(page.get_by_role("link", name="Another")).to_contain_text("Ready to build")
    expect(reply).to_be_focused()
    assert run["state"] == "plan_gate"
    run.stop()
    expect(page.get_by_text("This decision was withdrawn")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    expect(reply).to_have_value("Half\nof it")


def test_a_double_click_does_not_approve_the_next_card(trident, new_page, repo):
    first = trident.run(repo)
    first.asks("plan")
    second = trident.submit(first.project)
    second.asks("plan")
    page = new_page()
    sign_in(page, trident, member(trident, first.project))
    approve = page.get_by_role("button", name="Approve")
    approve.hover()
    place = approve.bounding_box()
    # With the clock of animations stopped, the second click comes at once however slow the machine is.
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0})
    approve.click()
    expect(page.get_by_text("Approved the plan for")).to_be_visible()
    assert approve.bounding_box() == place
    page.mouse.click(place["x"] + 10, place["y"] + 10)
    expect(approve).not_to_have_attribute("aria-busy", "true")
    assert second["state"] == "plan_gate"


@pytest.mark.long
def test_the_run_page_shows_a_growing_log_and_stops_and_resumes(trident, new_page, repo):
    more = trident.signals / "say-more"
    talk = f"echo '{MARKUP}'; until [ -e {more} ]; do sleep 0.05; done; echo and more"
    run = trident.run(repo, {"build": {"sh": talk, "wait": "finish", "then": "touch made"}}, plan_gate="auto")
    page = new_page()
    sign_in(page, trident, member(trident, run.project))
    follow(page, "Building")
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    trident.signal("say-more")
    expect(page.get_by_role("log")).to_contain_text("and more")

    press(page, "Stop")
    expect(page.get_by_text("Resume goes on from the saved work")).to_be_visible()
    trident.signal("finish")
    press(page, "Resume")
    expect(page.get_by_text("Waiting for a person to decide on the merge.")).to_be_visible()


@pytest.mark.long
def test_a_page_says_when_it_is_offline_and_catches_up(own_trident, new_page, repo):
    run = own_trident.run(repo)
    run.asks("plan")
    page = new_page()
    sign_in(page, own_trident, member(own_trident, run.project))
    page.get_by_label("Message").fill("Not yet")
    own_trident.kill()
    expect(page.get_by_text("Offline.")).to_be_visible()
    own_trident.start()
    run.decide("plan")
    expect(page.get_by_role("region", name="Queue")).to_contain_text("Passed review")
    expect(page.get_by_text("Offline.")).to_be_hidden()
    expect(page.get_by_label("Message")).to_have_value("Not yet")


@pytest.mark.long
def test_closing_the_page_in_the_time_to_undo_loses_no_decision(trident, new_page, repo):
    run = trident.run(repo)
    run.asks("plan")
    page = new_page()
    sign_in(page, trident, member(trident, run.project))
    press(page, "Approve")
    expect(page.get_by_text("Approved the plan for")).to_be_visible()
    page.close()
    run.asks("merge")


@pytest.mark.long
def test_the_page_that_refuses_a_form_leads_back_to_what_was_typed(trident, new_page):
    page = new_page(PHONE)
    sign_in(page, trident, member(trident))
    page.goto(f"{trident.url}/settings/you")
    page.get_by_label("Name").fill("A name")
    page.context.clear_cookies(name="csrftoken")
    press(page, "Save")
    expect(page.get_by_role("heading", name="That form is out of date")).to_be_visible()
    press(page, "Go back")
    expect(page.get_by_label("Name")).to_have_value("A name")
