"""Where an issue stands, and showing that on GitHub."""

from django.utils import timezone

from briefs.issues.models import Issue, IssueIntake, Triage
from briefs.issues.posting import say, show_plan
from briefs.issues.snapshots import TRIAGE_POST
from trident.github.intake.actions import stopped_by_a_person
from trident.github.intake.labels import add_label, remove_label
from trident.github.intake.threads import Thread
from trident.jobs.models import Action, Decision, Job
from trident.pipeline.models import Run
from trident.pipeline.table import AFTER_THE_PLAN

State = Issue.State
# Triages in a row with no maintainer asking or answering. It ends an exchange with a program that always replies.
MAX_ROUNDS = 5
# The labels that approve and that skip are not here, because only people apply them.
LABEL_FIELDS: dict[str, str] = {
    State.NEEDS_INFO: "needs_info_label",
    State.PLANNED: "planned_label",
    State.IN_PROGRESS: "in_progress_label",
    State.PARKED: "parked_label",
    State.ASKING: "parked_label",
}


def is_out_of_rounds(issue: Issue) -> bool:
    return issue.rounds >= MAX_ROUNDS and not issue.asked_by


def is_stopped(issue: Issue) -> bool:
    """A person has stopped its work, and no maintainer has asked for a triage since."""
    if issue.asked_by or not issue.triage:
        return False
    return any(stopped_by_a_person(job, since=issue.triage.created) for job in (issue.triage, issue.run))


def state_of(issue: Issue, thread: Thread | None, intake: IssueIntake) -> State:
    run, triage = issue.run, issue.triage
    if run and run.merge_commit:
        return State.MERGED
    if not thread or not thread.is_open:
        return State.CLOSED
    if thread.has_label(intake.skip_label) and not (run and run.state == Job.State.ACTIVE):
        return State.SKIPPED
    if run and issue.has_current_plan:
        return _state_of_run(run)
    if triage and triage.state == Job.State.ACTIVE:
        return _waiting_for_people(triage) or State.TRIAGING
    if not intake.is_on or is_stopped(issue):
        return State.STOPPED
    if issue.due:
        return State.PARKED if is_out_of_rounds(issue) else State.WAITING
    result = triage.result if triage else None
    return State.PARKED if result and result.park else State.NEEDS_INFO if result and result.facts else State.TRIAGING


def _state_of_run(run: Run) -> State:
    if run.state != Job.State.ACTIVE:
        return State.STOPPED
    if run.step in AFTER_THE_PLAN:
        return State.IN_PROGRESS
    last = run.decisions.filter(turn=run.turn).exclude(state=Decision.State.WITHDRAWN).last()
    if last and last.kind == Decision.Kind.PLAN:
        return State.PARKED if last.state == Decision.State.PARKED else State.PLANNED
    return _waiting_for_people(run) or State.TRIAGING


def _waiting_for_people(job: Job) -> State | None:
    if pending := job.decisions.filter(state__in=Decision.PENDING).first():
        return State.ASKING if pending.kind == Decision.Kind.QUESTION else State.STUCK
    return None


def show(issue: Issue, thread: Thread | None, intake: IssueIntake) -> None:
    state = state_of(issue, thread, intake)
    if state != issue.state:
        issue.set(state=state, changed=timezone.now())
    if thread is None:
        return
    if thread.is_open:
        _comment(issue, thread, intake)
    _label(issue, thread, intake)
    if issue.run and state == State.MERGED and (key := f"closed-{issue.run.pk}") not in issue.said:
        # GitHub closes it only for a merge into the default branch. Once only, so that reopening it holds.
        if thread.is_open:
            say(issue, thread, f"merged-{issue.run.pk}", "merged", run=issue.run)
            thread.client.write("PATCH", thread.path, {"state": "closed", "state_reason": "completed"})
        issue.set(said=[*issue.said, key])


def _comment(issue: Issue, thread: Thread, intake: IssueIntake) -> None:
    triage, run = issue.triage, issue.run
    if run and issue.has_current_plan:
        _comment_on_plan(issue, thread, intake, run)
    elif triage and issue.state == State.PARKED and issue.due:
        say(issue, thread, f"rounds-{triage.pk}", "rounds", rounds=issue.rounds)
    elif triage and triage.result and issue.state in (State.NEEDS_INFO, State.PARKED):
        facts = {"result": triage.result.model_dump(), "related": triage.related}
        say(issue, thread, f"{TRIAGE_POST}{triage.pk}", issue.state, **facts)
    elif triage and triage.step == Triage.QUESTION and issue.state == State.ASKING:
        say(issue, thread, f"asking-{triage.pk}", "asking")


def _comment_on_plan(issue: Issue, thread: Thread, intake: IssueIntake, run: Run) -> None:
    """A plan is posted only once its decision exists, so that an approval which follows at once has one to settle."""
    decisions = run.decisions.filter(kind=Decision.Kind.PLAN, subject__has_key="plan")
    decision = decisions.exclude(state=Decision.State.WITHDRAWN).last()
    if issue.state == State.PLANNED and decision and decision.state == Decision.State.OPEN:
        show_plan(issue, thread, intake, run.plans.get(pk=decision.subject["plan"]), undecided=True)
    elif issue.state in (State.IN_PROGRESS, State.MERGED) and decision and decision.action == Action.APPROVE:
        show_plan(issue, thread, intake, run.plans.get(pk=decision.subject["plan"]), undecided=False)
        facts = {"by": decision.decided_by, "automatic": decision.automatic, "posted": issue.posted.last()}
        say(issue, thread, f"approved-{decision.pk}", "approved", **facts)


def _label(issue: Issue, thread: Thread, intake: IssueIntake) -> None:
    """Only when the state's label changes, so Trident does not fight a person who takes it off."""
    wanted = getattr(intake, LABEL_FIELDS[issue.state]) if issue.state in LABEL_FIELDS else ""
    if wanted != issue.label:
        issue.set(label_shown=False)
        remove_label(thread, issue.label)
        issue.set(label=wanted)
    if not issue.label_shown:
        if wanted:
            add_label(thread, wanted)
        issue.set(label_shown=True)
