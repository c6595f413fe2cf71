import re
from datetime import timedelta

import pytest
from django.utils import timezone

from reviewqueue.live import rows
from reviewqueue.models import Snooze
from reviewqueue.viewers import viewer_of
from tests.pages.records import ask, at, planned
from tests.support.instance import BRIEF
from trident.projects.models import Project, Role

TWO_FIXES = BRIEF.replace("FIXES: Write", "FIXES:\n- Say so in the README. (G1)\n- (G1) Write")


def listed(client, path="/"):
    """The decisions under each heading."""
    groups = re.findall(r'<h2 class="group">([^<]+)(.*?)</ol>', client.get(path).text, re.S)
    return {name: [int(pk) for pk in re.findall(r'id="decision-(\d+)"', html)] for name, html in groups}


def count(client):
    return int(re.search(r'data-open-decisions="(\d+)"', client.get("/settings").text)[1])


def test_what_unblocks_most_comes_first_then_the_oldest_and_the_row_says_why(admin, people, new_run):
    old, new, large = planned(new_run()), planned(new_run()), planned(new_run(TWO_FIXES))
    assert listed(admin) == {"Needs you": [large.pk, old.pk, new.pk]}
    assert listed(people.author) == {"Needs a maintainer": [large.pk, old.pk, new.pk]}
    assert "Unblocks 2 fixes" in admin.get("/?kind=plan").text
    assert (count(people.maintainer), count(people.author)) == (3, 0)


def test_filters_and_search_reach_past_the_rows_shown_and_stay_while_deciding(admin, new_run, monkeypatch):
    monkeypatch.setattr(rows, "MAX_DECISIONS", 1)
    plan, stuck = planned(new_run()), ask(new_run(), "stuck", cause="rounds", summary="Stuck.")
    one, two = (planned(new_run(BRIEF.replace("Record the work", f"Größe {n} & more"))) for n in "ab")
    assert listed(admin) == {"Needs you": [plan.pk]}
    assert "First 1;" in admin.get("/").text
    assert listed(admin, "/?kind=stuck&project=tally") == {"Needs you": [stuck.pk]}
    assert listed(admin, "/?q=MORE+GRÖSSE") == {"Needs you": [one.pk]}
    assert admin.post(f"{at(two)}?q=%26", {"action": "park"}).url == f"{at(one)}?q=%26"
    for query in ("project=other", "kind=%00", "q=" + "%22<i>" * 900):
        page = admin.get(f"/?{query}").text
        assert "No decision matches" in page
        assert '"<i>' not in page


def test_a_snooze_is_one_persons_and_ends_by_itself_or_by_hand(admin, people, new_run):
    first, second = planned(new_run()), planned(new_run())
    assert admin.post(f"{at(first)}/snooze", {"hours": "4"}).url == at(second)
    assert (listed(admin), count(admin)) == ({"Needs you": [second.pk], "Snoozed": [first.pk]}, 1)
    assert listed(people.maintainer) == {"Needs you": [first.pk, second.pk]}
    assert "It comes back in 3" in admin.get(at(first)).text

    Snooze.objects.update(until=timezone.now() - timedelta(seconds=1))
    assert listed(admin) == {"Needs you": [first.pk, second.pk]}
    for hours in ("1", "0"):
        admin.post(f"{at(first)}/snooze", {"hours": hours})
    assert listed(admin) == {"Needs you": [first.pk, second.pk]}
    assert admin.post(f"{at(first)}/snooze", {"hours": "1e99"}).status_code == 400
    assert people.outsider.post(f"{at(first)}/snooze", {"hours": "1"}).status_code == 404


@pytest.mark.parametrize("name", ["viewer", "author", "maintainer", "outsider"])
def test_a_viewer_may_do_exactly_what_the_projects_allow(people, project, name):
    user = getattr(people, name).user
    viewer = viewer_of(user)
    assert viewer.may_see(project.pk) == Project.objects.visible_to(user).exists()
    assert viewer.may_decide(project.pk) == Project.objects.visible_to(user, Role.MAINTAINER).exists()


def test_only_an_admin_pauses_and_every_page_tells_everyone(admin, people):
    assert people.maintainer.post("/pause").status_code == 403
    assert "/unpause" in admin.post("/pause", follow=True).text
    page = people.viewer.get("/runs").text
    assert ("admin has paused everything" in page, "/unpause" in page) == (True, False)
    assert people.maintainer.post("/unpause").status_code == 403
    assert "has paused" not in admin.post("/unpause", follow=True).text
