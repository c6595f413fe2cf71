"""Who is told what, and when. The clock is the test's, and a list stands in for the courier."""

import json
import threading
from concurrent.futures import wait
from dataclasses import asdict
from datetime import UTC, datetime, time, timedelta

import pytest

from reviewqueue.actions import snooze
from reviewqueue.notices import dispatch
from reviewqueue.notices.courier.parcel import Outcome
from reviewqueue.notices.models import Destination, Failure, Notice, Preferences
from tests.pages.records import ask
from trident.accounts.actions import OPERATOR
from trident.accounts.models import User
from trident.jobs.actions import decide, stop, undo
from trident.jobs.models import Job
from trident.jobs.pausing import pause_after_restore, unpause
from trident.jobs.state import announce
from trident.projects.models import Member

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


class Post:
    def __init__(self):
        self.now, self.sent, self.outcome = NOON, [], Outcome("sent")
        self.restart()

    def restart(self):
        self.dispatcher = dispatch.Dispatcher()

    def send(self, destination, message):
        self.sent.append((destination.label, message))
        return self.outcome

    def after(self, **span):
        """What is sent once this much time has passed."""
        self.dispatcher.tick(self.now)
        self.now += timedelta(**span)
        self.dispatcher.tick(self.now)
        while self.dispatcher.under_way:
            wait([sending for _, sending in self.dispatcher.under_way.values()])
            self.dispatcher.tick(self.now)
        sent, self.sent = self.sent, []
        assert len(dict(sent)) == len(sent)
        return dict(sent)

    def soon(self):
        return self.after(seconds=31)


@pytest.fixture
def post(db, monkeypatch):
    post = Post()
    monkeypatch.setattr(dispatch, "send", post.send)
    return post


def device(client, kind="device", zone="", **chosen):
    User.objects.filter(pk=client.user.pk).update(time_zone=zone)
    if chosen:
        Preferences.objects.create(user=client.user, **chosen)
    return Destination.objects.create(kind=kind, owner=client.user, label=client.user.username)


@pytest.fixture
def card(new_run):
    def open_card(kind="plan", **of_job):
        run = new_run()
        decision = ask(run, kind)
        Job.objects.filter(pk=run.pk).update(**of_job)
        return decision

    return open_card


def merge(run):
    announce(run.pk, "moved", {"to": "merged"})


def test_a_card_is_told_once_to_those_who_can_decide_it_and_to_its_author(post, admin, people, card):
    for client in (admin, *vars(people).values()):
        device(client)
    decision = card(author=people.author.user)
    sent = post.soon()
    assert {name: each.badge for name, each in sent.items()} == {"admin": 1, "maintainer": 1, "author": 0}
    message = sent["maintainer"]
    assert (message.title, message.path) == ("Plan to approve: Record the work", f"/decisions/{decision.pk}")

    announce(decision.job_id, "message")
    assert post.soon() == {}


def test_a_person_gets_only_the_kinds_and_the_runs_that_they_chose(post, admin, people, card, new_run):
    device(admin, muted=["plan", "merged"])
    device(people.maintainer, only_own=True)
    card("plan")
    merge(new_run())
    assert post.soon() == {}
    card("stuck")
    assert set(post.soon()) == {"admin"}
    card("plan", author=people.maintainer.user)
    assert set(post.soon()) == {"maintainer"}


@pytest.mark.parametrize("loss", ["membership", "account"])
def test_someone_who_loses_the_project_before_the_notice_goes_out_gets_none(post, people, card, loss):
    device(people.maintainer)
    card(author=people.maintainer.user)
    assert post.after(seconds=1) == {}
    assert Notice.objects.count() == 1
    if loss == "membership":
        Member.objects.all().delete()
    else:
        people.maintainer.user.is_active = False
        people.maintainer.user.save()
    assert (post.soon(), Notice.objects.count()) == ({}, 0)


def test_a_burst_is_one_notice_and_the_next_keeps_its_distance(post, admin, card, new_run):
    device(admin)
    for _ in range(2):
        for _ in range(3):
            card()
        assert post.after(seconds=1) == {}
    merge(new_run())
    message = post.after(seconds=1)["admin"]
    assert (message.title, message.lines[-1], message.path) == ("6 decisions wait, 1 run merged", "And 2 more", "/")

    card("question")
    assert post.after(seconds=29) == {}
    assert post.after(seconds=1)["admin"].title.startswith("Question")


def test_a_card_that_is_settled_before_its_notice_goes_out_sends_none(post, admin, people, card):
    device(people.maintainer)
    decision = card()
    assert post.after(seconds=1) == {}
    decide(admin.user, decision, "approve")
    assert (post.soon(), Notice.objects.count()) == ({}, 0)


def test_a_card_that_someone_else_settles_is_replaced_silently_on_devices_only(post, admin, people, card):
    device(admin)
    device(people.maintainer)
    Destination.objects.create(kind="channel", owner=people.maintainer.user, label="chat")
    settled, still_open = card(), card()
    assert len(post.soon()) == 3
    decide(admin.user, settled, "approve")
    [(name, message)] = post.soon().items()
    assert (name, message.lines) == ("maintainer", ["Approved by admin in tally: Record the work"])
    assert (message.silent, message.still_open, message.badge) == (True, [still_open.pk], 1)

    stop(admin.user, still_open.job)
    assert post.soon()["maintainer"].lines == ["Withdrawn in tally: Record the work"]
    assert not Notice.objects.exists()


def test_a_decision_that_is_undone_in_time_keeps_its_notice(post, admin, people, card):
    device(people.maintainer)
    decision = card()
    assert post.soon()
    decide(admin.user, decision, "approve", undo_seconds=60)
    assert post.after(seconds=1) == {}
    undo(admin.user, decision)
    assert (post.soon(), Notice.objects.get().state) == ({}, "shown")


def test_a_decision_that_is_undone_while_its_withdrawal_is_on_the_way_is_told_again(post, admin, people, card):
    device(people.maintainer)
    decision = card()
    assert post.soon()
    decide(admin.user, decision, "approve", undo_seconds=60)
    post.dispatcher.tick(post.now)
    post.now += timedelta(seconds=31)
    post.dispatcher.tick(post.now)
    undo(admin.user, decision)
    assert post.after(seconds=1)["maintainer"].silent
    assert post.soon()["maintainer"].cards == [decision.pk]


def test_the_badge_leaves_out_snoozed_cards_as_the_queue_does(post, admin, card):
    device(admin)
    snooze(admin.user, card(), timedelta(hours=1))
    card()
    assert post.soon()["admin"].badge == 1
    assert 'data-open-decisions="1"' in admin.get("/runs").text


def test_quiet_hours_hold_notices_and_then_send_what_still_matters(post, admin, people, card):
    device(people.maintainer, quiet_from=time(20), quiet_until=time(7), zone="Asia/Tokyo")
    settled, waiting = card(), card("stuck")
    assert post.soon() == {}
    decide(admin.user, settled, "approve")
    assert post.after(hours=9, minutes=59) == {}
    assert post.after(minutes=1)["maintainer"].cards == [waiting.pk]


@pytest.mark.parametrize(
    ("hours", "first_loud_minute"),
    [
        ((22, 7), "2027-01-05 06:00"),
        ((22, 7), "2027-03-28 05:00"),  # The night is an hour shorter.
        ((22, 7), "2027-10-31 06:00"),  # The night is an hour longer.
        ((1, 2.5), "2027-03-28 01:00"),  # Half past two is skipped.
        ((9, 17), "2027-07-01 15:00"),
    ],
)
def test_quiet_hours_end_by_the_clock_on_the_wall(hours, first_loud_minute):
    start, end = (time(int(hour), int(hour % 1 * 60)) for hour in hours)
    chosen = Preferences(quiet_from=start, quiet_until=end, user=User(time_zone="Europe/Berlin"))
    moment = datetime.fromisoformat(first_loud_minute).replace(tzinfo=UTC)
    assert [chosen.is_quiet(moment + timedelta(minutes=step)) for step in (-59, -1, 0, 60)] == [1, 1, 0, 0]


def test_a_restart_loses_nothing_and_repeats_nothing(post, admin, card):
    device(admin)
    first = card()
    assert post.after(seconds=1) == {}
    second = card()
    post.restart()
    assert post.soon()["admin"].cards == [first.pk, second.pk]
    post.restart()
    assert post.soon() == {}


def test_retries_back_off_and_end_and_the_person_sees_it_on_every_page(post, admin, people, card):
    device(people.maintainer)
    card()
    post.outcome = Outcome("failed", "The token is wrong.")
    assert post.soon()
    for seconds in (30, 120, 600, 3600):
        assert Failure.objects.get().reason == "The token is wrong. Trident will try again."
        assert post.after(seconds=seconds - 1) == {}
        assert post.after(seconds=1)
    assert post.after(days=1) == {}
    assert "The token is wrong. The notice was not delivered." in people.maintainer.get("/notices").text
    assert "A notice did not reach maintainer" in people.maintainer.get("/runs").text
    assert "did not reach" not in admin.get("/runs").text

    post.outcome = Outcome("sent")
    card()
    assert post.soon()
    assert "did not reach" not in people.maintainer.get("/runs").text


def test_services_that_hang_hold_up_no_one_else(post, admin, people, card, monkeypatch):
    for _ in range(9):
        device(admin)
    device(people.maintainer)
    release, reached = threading.Event(), threading.Event()

    def send(destination, _):
        release.wait() if destination.label == "admin" else reached.set()
        return Outcome("sent")

    monkeypatch.setattr(dispatch, "send", send)
    card()
    try:
        for second in range(6):
            post.dispatcher.tick(NOON + timedelta(seconds=second))
        assert reached.wait(30)
    finally:
        release.set()


def test_a_projects_channel_gets_every_step_in_order(post, admin, project, card):
    Destination.objects.create(kind="channel", project=project, label="team")
    decision = card()
    decide(admin.user, decision, "approve")
    for _ in range(59):
        announce(decision.job_id, "moved", {"to": "build"})
    merge(decision.job)
    lines = post.soon()["team"].lines + post.soon()["team"].lines
    steps = ["Submitted by admin", "Approved by admin", *["Building"] * 59, "Merged"]
    assert lines == [f"Run {decision.job_id}, {step}: Record the work" for step in steps]


def test_a_title_stays_on_its_line_and_a_push_fits_whatever_the_titles(post, admin, card):
    device(admin)
    card(title="One\nTwo\u202e")
    assert post.soon()["admin"].title == "Plan to approve: One Two"
    for _ in range(7):
        card(title="🔱\u0301" * 900)
    assert len(json.dumps(asdict(post.soon()["admin"]), ensure_ascii=False).encode()) < 3000


def test_an_idle_tick_makes_one_query_even_while_notices_are_held(post, admin, people, card, django_assert_num_queries):
    device(admin)
    device(people.maintainer, quiet_from=time(9), quiet_until=time(17))
    card()
    assert post.soon()
    with django_assert_num_queries(1):
        post.dispatcher.tick(post.now)


def test_a_restored_instance_tells_no_one_until_its_pause_ends(post, admin, card):
    device(admin), card()
    pause_after_restore(OPERATOR, "admin")
    assert post.soon() == {}
    unpause(OPERATOR)
    assert list(post.after(minutes=1)) == ["admin"]
