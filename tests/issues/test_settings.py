import pytest

from tests.issues.test_reviews import OBJECTS, Reviews
from tests.issues.tracker import Tracker, needs, plans
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, create_the_admin, fits, follow, press, set_role
from tests.pages.conftest import browser, new_page

__all__ = ["browser", "new_page"]


def test_it_is_off_until_an_admin_turns_it_on_and_bad_settings_change_nothing(connect):
    tracker = Tracker(connect())
    api, path = tracker.trident.api, tracker.path
    before = api.get(f"{path}/settings").json()
    assert before["mode"] == api.get(f"/projects/{tracker.project}/reviews/settings").json()["mode"] == "off"
    tracker.trident.post(f"{path}/1", expect=422)
    for bad in (
        {"mode": "some"},
        {"mode": "all", "ready_label": "Planned"},
        {"skip_label": " "},
        {"skip_label": "a" * 51},
        {"skip_label": None},
        {"outsiders_per_day": -1},
        {"outsiders_per_day": True},
        {"since": "2020-01-01"},
        ["mode"],
    ):
        assert api.patch(f"{path}/settings", json=bad).status_code == 422, bad
    assert api.get(f"{path}/settings").json() == before


@pytest.mark.long
def test_only_admins_configure_and_only_maintainers_ask(tracker):
    tracker = tracker(issues={"mode": "request"})
    name, path = f"member-of-{tracker.project}", tracker.path
    with tracker.trident.client(name) as api:
        assert api.get(path).status_code == 404
        set_role(tracker.trident, tracker.project, name, "author")
        assert (api.get(path).status_code, api.post(f"{path}/1").status_code) == (200, 403)
        set_role(tracker.trident, tracker.project, name, "maintainer")
        assert api.patch(f"{path}/settings", json={"mode": "all"}).status_code == 403
        assert [api.post(f"{path}/{number}").status_code for number in (0, 10**30, 7)] == [422, 422, 202]


@pytest.mark.long
def test_in_a_browser_triage_is_turned_on_asked_for_answered_and_approved(connect, own_trident, new_page, repo):
    moves = [plans(when="A file"), needs("Should it be <b>kept</b>?")]
    tracker = Tracker(connect({"triage": moves}, OBJECTS, trident=own_trident))
    issue, page = tracker.open(title="<script>alert(1)</script> is shown"), new_page(PHONE)

    def looks_right():
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert fits(page)
            assert_accessible(page)

    create_the_admin(page, own_trident)
    page.goto(f"{own_trident.url}/settings/projects/{tracker.project}")
    follow(page, "Triage them")
    page.get_by_label("Issues to triage").select_option("On request")
    page.get_by_label("Ready").fill("planned")
    press(page, "Save")
    page.get_by_text("Each label needs a name of its own.").first.wait_for()
    page.get_by_label("Ready").fill("go")
    press(page, "Save")
    page.get_by_label("Issue number").fill(str(issue.number))
    press(page, "Triage")

    page.goto(f"{own_trident.url}/decisions/{issue.question()['id']}")
    looks_right()
    page.get_by_label("Your answer").fill("A file")
    page.get_by_role("button", name="Send the answer").click()
    assert "the label `go`" in issue.hears("## Plan")
    page.goto(f"{own_trident.url}{tracker.path}")
    page.get_by_text("The text that was planned from").click()
    looks_right()
    for link in ("Triage log", "Brief", f"Run {issue['run']}"):
        href = page.get_by_role("link", name=link, exact=True).get_attribute("href")
        assert page.request.get(own_trident.url + href).ok, link
    page.goto(f"{own_trident.url}/decisions/{issue.run.asks('plan')['id']}")
    page.get_by_role("button", name="Approve").click()
    issue.hears("approved by owner,")

    reviews = Reviews(tracker.connected, repo).configure(mode="all")
    reviews.reaches(reviews.open("outsider", fork="outsider"), "reviewed", 1)
    page.goto(f"{own_trident.url}{reviews.path}")
    page.get_by_text("1 blocking").wait_for()
    looks_right()
