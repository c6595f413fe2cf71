"""Guards that stand behind another, or against a race, so that no whole run reaches them. Each is met head-on."""

from types import SimpleNamespace

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from tests.pages.records import ask, attempt
from trident.accounts.models import Token, User
from trident.errors import Conflict
from trident.jobs import waiting
from trident.jobs.actions import decide, stop, undo
from trident.jobs.approving import is_enough, objection
from trident.jobs.models import Job
from trident.jobs.state import Stale, change
from trident.jobs.waiting import NotYet, Stuck
from trident.pipeline.checking.checks import Checked, Checks
from trident.pipeline.checking.flags import flags_of
from trident.pipeline.delivery.ci import await_ci
from trident.pipeline.delivery.offers import may_push
from trident.pipeline.delivery.takeover import take_over
from trident.pipeline.models import CheckResult, ProofResult
from trident.pipeline.moves import Result, move
from trident.pipeline.reviewing.threads import after_review
from trident.pipeline.steps.gates import merge_gate, round_gate
from trident.pipeline.steps.land import land
from trident.pipeline.steps.review import review
from trident.pipeline.table import Outcome, Step
from trident.projects.actions import change_project
from trident.projects.models import Project
from trident.remotes.pulls import Pull, State, Verdict
from trident.worker.grants import grant_for

OTHER = "0" * 40
WORK_NEEDS = {"approvers": [{"paths": ["work.txt"], "people": ["maintainer"]}]}


def card(run, action="approve", state="settled", by="admin", automatic=False, **shown):
    """A merge decision on the run as it is, from the turn before."""
    subject = {**run.binding, "flags": flags_of(run), "paths": ["work.txt"], **shown}
    facts = {"action": action, "decided_by": by, "decided": timezone.now(), "automatic": automatic, "state": state}
    return run.decisions.create(project=run.project, kind="merge", turn=run.turn - 1, subject=subject, **facts)


def restacked(run, card):
    run.restacked = {"head": run.head, "earlier": [], "card": card.pk}
    return run


def configure(run, **settings):
    change_project(User.objects.get(username="admin"), run.project, settings=settings)
    run.project = Project.objects.get()


def flags(run):
    return {each["kind"] for each in flags_of(run)}


@pytest.fixture
def approved(run, settings):
    settings.TRIDENT_HOME.address.write_text("http://127.0.0.1:8000")
    card(run)
    run.step = Step.LAND
    return run


def test_an_approved_and_reviewed_commit_lands(approved, repo):
    assert land(approved).outcome == Outcome.LANDED
    assert repo.show("work.txt") == "Done."


def test_a_rule_that_is_made_between_the_approval_and_the_landing_holds_it(approved, repo, people):
    configure(approved, **WORK_NEEDS)
    assert (land(approved).outcome, repo.tip()) == (Outcome.MOVED, approved.start)


def test_checks_that_are_to_be_tried_again_have_not_passed(approved, repo, monkeypatch):
    monkeypatch.setattr("trident.pipeline.steps.land.run_checks", lambda *_: Checked(Outcome.RETRIED, []))
    assert (land(approved).outcome, repo.tip()) == (Outcome.RETRIED, approved.start)


@pytest.mark.parametrize(
    ("decided", "reviewed"),
    [
        ({"action": "request_changes"}, {}),
        ({"head": OTHER}, {}),
        ({}, None),
        ({}, {"commit": OTHER}),
        ({}, {"passed": False, "blockers": ["R1"]}),
        ({}, {"passed": False}),
    ],
    ids=["turned down", "another approved", "no review", "another reviewed", "an objection", "an unnamed objection"],
)
def test_landing_looks_for_the_approval_and_the_reviews_itself(run, repo, decided, reviewed):
    run.reviews.all().delete() if reviewed is None else run.reviews.update(**reviewed)
    card(run, **decided)
    run.step = Step.LAND
    with pytest.raises(Stuck, match="no review and approval of its own"):
        land(run)
    assert repo.tip() == run.start


def test_a_restack_skips_only_a_review_that_has_passed(run, monkeypatch):
    def reviewers_are_called(*_):
        raise NotYet

    monkeypatch.setattr("trident.pipeline.steps.review.obtain", reviewers_are_called)
    assert review(restacked(run, card(run))).outcome == Outcome.PASSED
    run.reviews.update(passed=False, blockers=["R1"])
    with pytest.raises(NotYet):
        review(run)


@pytest.mark.parametrize(
    ("shown", "settings"),
    [({"flags": []}, {}), ({"head": OTHER}, {}), ({"state": "withdrawn", "action": ""}, {}), ({}, WORK_NEEDS)],
    ids=["a new risk", "another diff", "withdrawn", "a new rule"],
)
def test_a_card_outlasts_a_restack_only_while_it_shows_all_and_is_enough(run, people, shown, settings):
    assert merge_gate(restacked(run, card(run))).outcome == Outcome.APPROVED
    configure(run, **settings)
    with pytest.raises(NotYet):
        merge_gate(restacked(run, card(run, **shown)))
    assert run.decisions.last().state == "open"


def test_a_card_that_outlasted_a_restack_is_withdrawn_as_soon_as_a_check_fails(run):
    shown = card(run, "", "open")
    run.step = Step.CHECK
    move(restacked(run, shown), Result(Outcome.FAILED))
    assert (run.decisions.last().state, run.restacked) == ("withdrawn", {})


def test_a_request_for_changes_during_a_restack_holds_whatever_the_card_showed(run):
    request = card(run, "request_changes", head=OTHER, flags=[])
    assert merge_gate(restacked(run, request)).outcome == Outcome.CHANGES_REQUESTED


def test_a_finding_that_was_overruled_under_one_contract_is_not_carried_to_the_next(run):
    run.threads.create(version=run.version, number=1, state="overruled", kind="crash", text="It crashes.")
    assert after_review(run, [], [])
    run.version = run.next_version(run.contract, "", "admin")
    run.version.save()
    run.version_id = run.version.pk
    assert after_review(run, [], []) == []


def test_a_yes_holds_only_for_what_was_shown_and_no_automatic_gate_takes_its_place(run, admin):
    decide(admin.user, ask(run, "merge", head=OTHER), "approve")
    run.refresh_from_db()
    for head in (run.start, run.head):
        with pytest.raises(NotYet):
            waiting.ask(run, "merge", {"head": head}, approved_by_policy_of="admin")
    assert [each.state for each in run.decisions.filter(kind="merge")] == ["settled", "withdrawn", "open"]


def test_the_last_round_is_followed_by_a_person(run):
    run.round = run.round_limit
    with pytest.raises(NotYet):
        round_gate(run)
    assert run.decisions.last().subject["cause"] == "rounds"


def test_an_outsiders_commit_is_pushed_only_on_a_persons_approval_of_that_commit(run):
    run.outsider = True
    for decided in ({"head": OTHER}, {"automatic": True}, {"action": "request_changes"}):
        card(run, **decided)
        assert not may_push(run)
    card(run)
    assert may_push(run)


def test_the_gateway_gives_an_outsiders_unapproved_work_no_host(run, monkeypatch):
    monkeypatch.setattr("trident.worker.grants.connection", SimpleNamespace(close=lambda: None))
    Project.objects.update(allowed_hosts=["packages.test:443"])
    attempt(run, "setup", state="running", ticket="ticket", trusted=True)
    assert (grant_for("ticket").hosts, grant_for("ticket").public) == ({"packages.test:443"}, True)
    Job.objects.update(outsider=True)
    assert (grant_for("ticket").hosts, grant_for("ticket").public) == (set(), False)


def test_only_green_ci_on_the_runs_own_commit_lets_it_merge(run):
    green = Pull(state=State.OPEN, head=run.head, ci=Verdict.PASSED)
    assert await_ci(run, green) == Outcome.PASSED
    for pull in (green.but(head=OTHER), green.but(ci=Verdict.FAILED), green.but(ci=Verdict.BROKEN)):
        with pytest.raises(NotYet):
            await_ci(run, pull)


def test_a_check_that_failed_on_this_tree_is_run_again(run):
    configure(run, checks={"tests": "true"})

    def checks():
        return Checks(run, run.head, run.start, run.commands)

    checks().conclude([attempt(run, "check")]).rows[0].save()
    assert not checks().work.stages
    CheckResult.objects.update(passed=False)
    assert checks().work.stages


def test_a_fix_is_flagged_until_it_is_proven_on_this_very_commit(run):
    configure(run, checks={"tests": "true"}, test_one="sh {test}")
    proof = {"run": run, "version": run.version, "start": run.start, "fix": "F1", "status": "proven"}
    ProofResult.objects.create(commit=OTHER, **proof)
    assert "unproven" in flags(run)
    ProofResult.objects.create(commit=run.head, **proof)
    assert "unproven" not in flags(run)


def test_a_revert_needs_no_test_only_until_its_contract_is_changed(run, new_run):
    configure(run, checks={"tests": "true"}, test_one="sh {test}")
    ProofResult.objects.create(run=run, version=run.version, start=run.start, commit=run.head, fix="F1", status="none")
    run.reverts = new_run()
    assert "untested" not in flags(run)
    run.version.number = 2
    assert "untested" in flags(run)


def test_a_path_is_protected_by_an_admin_or_by_the_repository_and_neither_lifts_the_other(run):
    for chosen, in_the_file in (["work.txt"], ["other", "!work.txt"]), (["other", "!work.txt"], ["work.txt"]):
        configure(run, protected_paths=chosen)
        run.policy_body = {"protected_paths": in_the_file}
        assert "protected" in flags(run)


def test_an_approval_is_measured_by_the_rules_as_they_are_now(run, people):
    by_author, by_gate, by_other = card(run), card(run, automatic=True), card(run, by="maintainer")
    configure(run, independent_approval=True)
    assert [is_enough(each, run, ["work.txt"]) for each in (by_author, by_gate, by_other)] == [False, False, True]

    configure(run, approvers=[{"paths": ["work.txt"], "people": ["admin"]}])
    by_other.approved_by = ["admin"]
    assert not is_enough(by_other, run, ["work.txt"]), "an author does not meet a rule"


def test_an_automatic_gate_is_not_one_of_the_two_people_that_pushed_commits_need(run, people):
    by_gate = card(run, by="maintainer", automatic=True)
    configure(run, independent_approval=True)
    assert is_enough(by_gate, run, ["work.txt"])
    run.has_pushed_work = True
    assert not is_enough(by_gate, run, ["work.txt"])


def test_a_card_that_names_no_paths_needs_every_rule(run, admin, people):
    configure(run, **WORK_NEEDS)
    assert "maintainer, for work.txt" in objection(admin.user, ask(run, "merge", head=run.head))


def test_the_time_to_undo_one_decision_reopens_no_earlier_one(run, admin):
    earlier = card(run)
    decide(admin.user, ask(run, "stuck", cause="rounds"), "retry", undo_seconds=60)
    with pytest.raises(Conflict, match="too late"):
        undo(admin.user, earlier)


@pytest.mark.parametrize("action", [stop, take_over])
def test_an_author_can_neither_stop_nor_take_over_their_own_run(run, people, action):
    Job.objects.update(author=people.author.user)
    with pytest.raises(PermissionDenied):
        action(people.author.user, run)


def test_a_writer_that_read_the_job_before_a_change_is_refused(run, admin):
    stop(admin.user, run)
    with pytest.raises(Stale), change(run, "landing", committing=True):
        pass


def test_a_token_is_not_valid_while_its_account_is_closed(admin):
    Token.objects.issue(admin.user, admin.user)
    User.objects.update(is_active=False)
    assert not Token.objects.valid().exists()
