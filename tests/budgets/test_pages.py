from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from reviewqueue.notices.models import Destination
from tests.budgets.test_budgets import costs
from tests.notices.test_dispatch import device
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, create_the_admin, fits, follow, press
from tests.pages.records import ask, attempt
from tests.support.instance import AUTO
from trident.budgets import actions, purses
from trident.budgets.estimates import shortfall
from trident.budgets.reserving import reserve
from trident.jobs.models import Attempt, Job
from trident.projects.limits import Limits

pytestmark = pytest.mark.long


def spend(run, usd, at=None):
    at = at or timezone.now()
    attempt(run, cost_usd=usd, input_tokens=1000, created=at, started=at - timedelta(minutes=2), ended=at)


def test_with_no_budget_an_attempt_costs_no_query(new_run, django_assert_num_queries):
    run = Job.objects.select_related("project").get(pk=new_run().pk)
    with django_assert_num_queries(0):
        reserve(run, [Attempt(agent_kind="claude")])


def test_parts_share_their_parents_budgets_and_a_day_counts_only_itself(project, new_run):
    project.chosen |= {"budgets": {"run": {"usd": 10}, "day": {"usd": 20}, "project": {"seconds": 6000}}}
    project.save()
    parent, part, other = new_run(), new_run(), new_run()
    parent.budget = actions.open_budget(project, "Night", Limits(usd=30))
    parent.save()
    Job.objects.filter(pk=part.pk).update(**actions.shared_with(parent))
    spend(parent, 1, timezone.now() - timedelta(days=1))
    spend(part, 2)
    spend(other, 4)

    spent = {each.scope: each.spent.usd for each in purses.of_job(Job.objects.get(pk=part.pk))}
    assert spent == {"run": 3, "batch": 3, "day": 6, "project": 7}

    project = type(project).objects.get(pk=project.pk)
    assert shortfall(project, parent.budget, 100) == ""
    Job.objects.filter(pk=other.pk).update(step="merged")
    assert shortfall(project, parent.budget, 3) == ""
    assert "has $27.00 left" in shortfall(project, parent.budget, 7)


def test_the_digest_comes_once_each_morning_to_those_who_may_see_news(post, people, new_run):
    device(people.viewer, zone="Asia/Tokyo", digest_at=time(7))
    device(people.outsider, zone="Asia/Tokyo", digest_at=time(7))
    device(people.author, zone="Asia/Tokyo", digest_at=None, muted=["plan"])
    Destination.objects.update(digested=post.now)
    merged, waiting = new_run(), new_run()
    ask(waiting, "plan")
    waiting.decisions.update(created=post.now)
    Job.objects.update(author=None)
    Job.objects.filter(pk=merged.pk).update(step="merged", state="finished", changed=post.now)
    spend(merged, 1.5, post.now)
    spend(waiting, None, post.now)

    assert post.after(hours=9, minutes=59) == {}
    assert post.after(minutes=1) == {}
    assert post.now == datetime(2027, 1, 4, 22, tzinfo=UTC)
    post.restart()
    [(name, message)] = post.soon().items()
    assert (name, message.title, message.path) == ("viewer", "Digest: 1 merged, 1 to decide, 0 held", "/digest")
    assert message.lines[0] == "The last 24 hours cost at least $1.50, with 2,000 tokens"
    post.restart()
    assert post.soon() == post.after(days=1) == post.soon() == {}


def test_a_person_sets_a_budget_raises_it_and_reads_the_digest(own_trident, origin, new_page, tmp_path):
    def look(name):
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert fits(page)
            page.screenshot(path=tmp_path / f"{name}-{viewport['width']}.png", full_page=True)
        assert_accessible(page)

    trident, page = own_trident, new_page(PHONE)
    project = trident.project(origin, {"plan": costs(2.5)}, merge_gate=AUTO["merge_gate"])
    create_the_admin(page, trident)
    page.goto(f"{trident.url}/settings/projects/{project}")
    follow(page, "Budgets")
    page.get_by_label("US dollars").nth(1).fill("2")
    press(page, "Save")
    expect(page.get_by_text("Spent: $0.00 of $2.00.")).to_be_visible()
    look("budgets")

    run = trident.submit(project)
    page.goto(f"{trident.url}/decisions/{run.asks('plan')['id']}")
    expect(page.get_by_text("no run of this project has merged")).to_be_attached()
    run.decide("plan")
    page.goto(f"{trident.url}/decisions/{run.asks('stuck')['id']}")
    look("card")
    page.get_by_label("New limit in US dollars").fill("2.2")
    press(page, "Raise the budget")
    expect(page.get_by_text("That leaves nothing to spend")).to_be_visible()
    press(page, "Raise the budget")
    expect(page.get_by_text("The new budget")).to_be_visible()
    run.merges()

    card = trident.submit(project).asks("plan")
    page.goto(f"{trident.url}/decisions/{card['id']}")
    page.get_by_text("At least $2.50").scroll_into_view_if_needed()
    look("estimate")
    held = trident.submit(project)
    held.asks("stuck")
    page.goto(f"{trident.url}/runs")
    follow(page, "Digest")
    expect(page.get_by_text("At least $5.00").first).to_be_visible()
    look("digest")

    digest = trident.api.get("/digest").json()
    assert [[each["id"] for each in digest[part]] for part in ("merged", "held")] == [[run.id], [held.id]]
    assert [(each["kind"], each["holds_up"]) for each in digest["decisions"]] == [("plan", 0), ("stuck", 1)]
    stranger = trident.client("stranger").get("/digest").json()
    assert (stranger["merged"], stranger["decisions"], stranger["held"], stranger["spent"]["calls"]) == ([], [], [], 0)
