"""Running a project's checks on one exact commit."""

from dataclasses import dataclass, replace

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
    checks = policy.checks or {}
    inputs = digest(run.project.mirror.tree(commit), policy.setup, checks)
    setup = Setup(policy.setup, commit, trusted=False) if policy.setup else None
    bench = Bench(Checkout.Lane.INSPECT, commit, start, digest("check", run.pk, run.turn, commit, inputs), setup)
    orders = [CommandOrder(f"check:{bench.mark}:{digest(name)}", Attempt.CHECK, name, checks[name]) for name in checks]
    if orders and policy.artifacts:
        orders[-1] = replace(orders[-1], artifacts=policy.artifacts)
    try:
        attempts = _passed_before(run, inputs) or obtain(run, bench, *([order] for order in orders))
    except SetupFailed as failure:
        attempts = [failure.attempt]
    rows = [
        CheckResult(
            **run.evidence(attempt, commit),
            name=attempt.name,
            command=checks[attempt.name] if attempt.role == Attempt.CHECK else policy.setup or "",
            inputs=inputs,
            passed=attempt.passed,
        )
        for attempt in attempts
    ]
    return Checked(_outcome(run, rows), rows)


def _passed_before(run: Run, inputs: str) -> list[Attempt]:
    """All or none, because a check may need what an earlier one built."""
    rows = run.latest_checks()
    return [row.attempt for row in rows] if all(row.passed and row.inputs == inputs for row in rows) else []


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
