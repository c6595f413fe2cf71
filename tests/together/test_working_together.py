from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from reviewqueue.live.painter import Painter, QueueScreen
from reviewqueue.queue import Filters
from reviewqueue.together.assigning import assign, assignee_of
from reviewqueue.together.discussion import MAX_COMMENT, comment, mentions_in
from reviewqueue.viewers import viewer_of
from tests.notices.test_dispatch import device
from tests.pages.records import MARKUP, ask, at, planned
from trident.accounts.clock import set_zone
from trident.accounts.models import User
from trident.jobs.actions import decide
from trident.jobs.waiting import set_hold
from trident.projects.actions import change_project, set_role


def listed(client, query=""):
    return client.get(f"/{query}").context["live"]["list"].html


def test_a_decision_is_assigned_only_to_someone_who_could_take_it(admin, people, new_run, api):
    card, other = planned(new_run()), planned(new_run())
    for name in ("author", "outsider", "no one"):
        assert api(admin, "put", f"{at(card)}/assignee", {"assignee": name}).status_code == 422
    admin.post(f"{at(card)}/assign", {"to": "maintainer"})
    assert api(people.viewer, "get", f"{at(card)}/people").json() == {
        "assignee": "maintainer",
        "assignable": ["admin", "maintainer"],
        "present": [],
    }
    assert "@maintainer" in listed(people.viewer)
    mine, free = listed(people.maintainer, "?assignee=maintainer"), listed(admin, "?assignee=~")
    assert [f'"decision-{each.pk}"' in rows for rows in (mine, free) for each in (card, other)] == [1, 0, 0, 1]
    assert [each["id"] for each in api(admin, "get", "/decisions?assignee=maintainer").json()["items"]] == [card.pk]

    decide(admin.user, card, "approve")
    assert api(admin, "put", f"{at(card)}/assignee", {"assignee": None}).status_code == 409


def test_a_decision_is_not_assigned_to_an_author_who_may_not_approve_it(admin, people, project, new_run, api):
    card = planned(new_run())
    change_project(admin.user, project, settings={"independent_approval": True})
    assert api(admin, "put", f"{at(card)}/assignee", {"assignee": "admin"}).status_code == 422
    assert api(admin, "put", f"{at(card)}/assignee", {"assignee": "maintainer"}).status_code == 200


def test_an_assignment_passes_to_the_next_card_of_its_kind_and_ends_with_the_role(admin, people, project, new_run):
    run = new_run()
    assign(admin.user, ask(run, "merge", head="a", flags=[]), "maintainer")
    assert assignee_of(ask(run, "stuck", summary="It broke.")) == ""
    replacement = ask(run, "merge", head="b", flags=[])
    assert assignee_of(replacement) == "maintainer"
    assert "@maintainer" in listed(admin)

    set_role(admin.user, project, "maintainer", None)
    assert assignee_of(replacement) == ""
    assert "@maintainer" not in listed(admin)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@ann, and @Bo.", ["ann", "bo"]),
        ("(@ann.lee) @ann-", ["ann.lee", "ann"]),
        ("me@ann or @anne or @@bo", []),
        ("@zoë@example.com: look", ["zoë@example.com"]),
    ],
)
def test_a_mention_is_a_whole_name(text, names):
    assert [name for _, _, name in mentions_in(text, {"ann", "ann.lee", "bo", "zoë@example.com"})] == names


def test_a_mention_reaches_only_those_who_can_see_the_project(post, admin, people, project, new_run, api):
    run = new_run()
    for client in (admin, people.viewer, people.author, people.outsider, people.maintainer):
        device(client, muted=["plan"], digest_at=None)
    said = api(admin, "post", f"/runs/{run.pk}/discussion", {"text": "@viewer @author @outsider @admin"}).json()
    assert said["mentioned"] == ["admin", "author", "viewer"]
    set_role(admin.user, project, "author", None)

    [(name, notice)] = post.soon().items()
    assert (name, notice.title) == ("viewer", "Mentioned by admin: Record the work")
    assert ["mentioned you" in each.get("/").text for each in (people.viewer, people.author)] == [True, False]
    assert '<b class="blue">@viewer</b>' in people.viewer.get(notice.path, follow=True).text
    assert api(people.viewer, "get", "/mentions").json()["items"] == []

    card = ask(run, "plan")
    assign(admin.user, card, "maintainer")
    [(name, notice)] = post.soon().items()
    assert (name, notice.title, notice.path) == ("maintainer", "Assigned to you by admin: Record the work", at(card))


def test_a_comment_stays_text_survives_its_card_and_its_writer_and_is_never_lost(admin, people, new_run):
    run = new_run()
    planned(run)
    address, long = f"/jobs/{run.pk}/comments", "x" * (MAX_COMMENT + 1)
    refused = people.viewer.post(address, {"text": long})
    assert (refused.status_code, long in refused.text) == (422, True)
    assert people.viewer.post(address, {"text": f"{MARKUP} @admin\0"}).status_code == 200
    regret = comment(people.author.user, run, "Never mind.")
    people.author.post(f"/comments/{regret.pk}/delete")
    people.viewer.user.delete()

    page = admin.get(at(planned(run, summary="Another."))).text
    assert [words in page for words in ("&lt;script&gt;alert(1)", "<b>viewer</b>", MARKUP, "Never mind")] == [
        1,
        1,
        0,
        0,
    ]


def test_presence_ends_with_the_last_tab_or_by_itself(admin, people, new_run, api):
    card = planned(new_run())

    def present():
        return api(admin, "get", f"{at(card)}/people").json()["present"]

    for client, tab in [(people.viewer, "a"), (people.viewer, "b"), (admin, "a")]:
        client.post(f"{at(card)}/here", {"tab": tab})
    people.viewer.post(f"{at(card)}/here", {"tab": "a", "gone": "yes"})
    assert present() == ["admin", "viewer"]
    people.viewer.post(f"{at(card)}/here", {"tab": "b", "gone": "yes"})
    assert present() == ["admin"]
    with time_machine.travel(timezone.now() + timedelta(seconds=61)):
        assert present() == []


def test_people_in_different_zones_still_share_one_drawing(admin, new_run, django_assert_num_queries):
    card, held = planned(new_run()), new_run()
    set_hold(held, "quota", "It goes on at 2027-07-01 12:00 UTC. <i> 2027-13-45 00:00")
    comment(admin.user, card.job, "Hello.")
    other, screen = User.objects.create_superuser("other", time_zone="Asia/Tokyo"), QueueScreen(card.pk, Filters())
    set_zone(admin.user, "America/New_York")
    assert "1 Jul 2027, 08:00 EDT</time>. &lt;i&gt;" in admin.get(f"/runs/{held.pk}").text
    assert "1 Jul 2027, 12:00 UTC</time>" in listed(admin)

    painter, viewer = Painter([card.pk]), viewer_of(other)
    first = painter.screen(screen, viewer_of(admin.user))
    with django_assert_num_queries(0):
        second = painter.screen(screen, viewer)
    assert all(second[name] is first[name] for name in first)


def test_the_browser_gives_a_zone_only_to_someone_who_has_none(admin):
    assert admin.post("/settings/zone", {"zone": "../etc/passwd"}).status_code == 400
    for zone in ("Asia/Calcutta", "Europe/Berlin"):
        admin.post("/settings/zone", {"zone": zone})
    assert User.objects.get().time_zone == "Asia/Calcutta"
