"""Running a project's checks on one exact commit."""

from dataclasses import dataclass

from trident.jobs.models import Attempt, Checkout, Decision
from trident.jobs.orders import Bench, CommandOrder, Setup, digest
from trident.jobs.waiting import ask
from trident.jobs.work import LOG_EXCERPT, SetupFailed, obtain
from trident.pipeline.models import CheckResult, Run
from trident.pipeline.table import Outcome
from trident.projects.settings import Policy

# The shell's statuses for a program that is not executable, and for one that is not there.
COULD_NOT_RUN = (126, 127)


@dataclass(frozen=True)
class Checked:
    outcome: Outcome
    rows: list[CheckResult]


def run_checks(run: Run, commit: str, start: str, policy: Policy) -> Checked:
    """One after another, in a checkout that only set-up has filled. All run, so that Forge hears of every failure."""
    tree = run.project.mirror.tree(commit)
    setup = Setup(policy.setup, commit, trusted=False) if policy.setup else None
    bench = Bench(Checkout.Lane.INSPECT, commit, start, digest("check", run.pk, run.turn, commit, policy.setup), setup)
    passed_before = {row.inputs: row.attempt for row in run.checkresults.filter(passed=True).select_related("attempt")}
    rows = []

    def record(name: str, command: str, inputs: str, attempt: Attempt) -> None:
        facts = run.evidence(attempt, commit)
        rows.append(CheckResult(**facts, name=name, command=command, inputs=inputs, passed=attempt.passed))

    try:
        for name, command in (policy.checks or {}).items():
            inputs = digest(tree, policy.setup, command)
            order = CommandOrder(f"check:{run.turn}:{inputs}", Attempt.CHECK, name, command)
            record(name, command, inputs, passed_before.get(inputs) or obtain(run, bench, [order])[0])
    except SetupFailed as failure:
        record(failure.attempt.name, policy.setup or "", "", failure.attempt)
    return Checked(_outcome(run, rows), rows)


def _outcome(run: Run, rows: list[CheckResult]) -> Outcome:
    if missing := next((row for row in rows if row.attempt.exit_code in COULD_NOT_RUN), None):
        # More likely the project's settings than the change, so it costs no round until a person says so.
        subject = {
            "cause": "missing_program",
            "summary": f"The check “{missing.name}” could not run, because a program in its command is missing or not "
            "executable. Correct the project's settings and retry, or retry with a message to hand this to Forge.",
            "detail": f"$ {missing.command}\n{missing.attempt.log[-LOG_EXCERPT:]}",
            "attempts": [missing.attempt.pk],
        }
        return Outcome.FAILED if ask(run, Decision.Kind.STUCK, subject).message else Outcome.RETRIED
    return Outcome.PASSED if all(row.passed for row in rows) else Outcome.FAILED
