"""What is done about each kind of breakdown. `TABLE` is the whole policy, and docs/runs.md prints it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from trident.jobs.access import out_of_credit
from trident.jobs.models import Attempt, Hold, Job
from trident.jobs.obstacles import Obstructed
from trident.jobs.waiting import Stuck, next_try, wait

LOG_EXCERPT = 3000
MAX_CONTINUATIONS = 5
MAX_LIMITS = 12

# The breakdowns of one kind, among the tries at one result, since a person last asked for a retry.
Broken = Sequence[Attempt]


class OutOfRoom(Stuck):
    """More tries would end the same way. A step that can have the work planned again catches this."""


def _back_off(job: Job, broken: Broken, delays: Sequence[float] | None = None) -> None:
    last = broken[-1]
    assert last.ended is not None
    if (due := next_try(len(broken), last.ended, delays)) is None:
        raise _stuck(broken)
    if due > timezone.now():
        wait(job, Hold.Kind.BACKOFF, f"{_who(last)} broke down, and will be tried again. {last.detail}", until=due)


def _outlast(job: Job, broken: Broken) -> None:
    """A person is waiting for any other job, and would rather hear."""
    patient = job.is_patient and broken[-1].agent_kind
    _back_off(job, broken, settings.TRIDENT_OUTAGE_DELAYS if patient else None)


def _await_reset(job: Job, broken: Broken) -> None:
    """`trident.jobs.quota` holds the agent's work. This ends the wait for a reset that never helps."""
    if len(broken) >= MAX_LIMITS:
        raise _stuck(broken)


def _go_on(job: Job, broken: Broken) -> None:
    if len(broken) > MAX_CONTINUATIONS:
        _replan(job, broken)


def _once_more(job: Job, broken: Broken) -> None:
    if len(broken) > 1:
        raise _stuck(broken)


def _replan(job: Job, broken: Broken) -> None:
    raise _stuck(broken, OutOfRoom)


def _ask_for_all(job: Job, broken: Broken) -> None:
    """A refused key or sign-in is for `trident.jobs.access`, which also holds the jobs that have yet to try it."""
    last = broken[-1]
    if last.fault == "credit":
        raise out_of_credit(last)
    if last.fault == "setup":
        try:
            _back_off(job, broken)
        except Stuck as stuck:
            key = f"setup:{job.project_id}"
            raise Obstructed(key, f"Set-up fails on {job.project.base}", stuck) from None
    if last.fault == "signing":
        raise Obstructed(f"signing:{job.project_id}", "Commits cannot be signed", _stuck(broken))


def _draw_again(job: Job, broken: Broken) -> None:
    """`trident.budgets.reserving` gives the next try more, or asks. This ends tries that more never helps."""
    if not broken[-1].allowance or len(broken) >= MAX_LIMITS:
        raise _stuck(broken)


@dataclass(frozen=True)
class Row:
    kind: str
    faults: tuple[str, ...]
    response: str
    # Returns if the next try may start now.
    respond: Callable[[Job, Broken], None]
    # It fits only an attempt that changed files.
    needs_progress: bool = False


TABLE = (
    Row("Passing fault: network, overload", ("passing",), "Back off and retry", _outlast),
    Row(
        "Usage limit",
        ("limit",),
        "Hold all that agent's work until the reset, or use the fallback agent that an admin named",
        _await_reset,
    ),
    Row(
        "Out of turns, context or time, with progress",
        ("turns", "context", "deadline"),
        f"Continue from the snapshot with fresh context, up to {MAX_CONTINUATIONS} times",
        _go_on,
        needs_progress=True,
    ),
    Row("Silent or looping", ("silence", "looping", "deadline"), "End it and retry, once", _once_more),
    Row("Over a room's cap", ("memory", "processes", "disk"), "End it, say why, and retry, once", _once_more),
    Row("Wrong approach or too large", ("turns", "context"), "Replan or split, through the plan gate", _replan),
    Row(
        "Signed out, no credit, broken set-up",
        ("auth", "credit", "setup", "signing"),
        "One decision for all the runs it affects",
        _ask_for_all,
    ),
    Row("Out of allowance", ("budget",), "Continue with what is left of the budget, or hold and ask", _draw_again),
    Row("Anything else, such as a crash or no valid result", (), "Retry after a short wait, then ask", _back_off),
)


def row_for(attempt: Attempt) -> Row:
    """The first that fits."""
    progress = attempt.snapshot not in ("", attempt.commit)
    return next((row for row in TABLE if attempt.fault in row.faults and progress >= row.needs_progress), TABLE[-1])


def recover(job: Job, tries: Sequence[Attempt]) -> None:
    """Returns if another try may start now. Each kind is counted apart, so an outage uses up no other's retries."""
    broken = [attempt for attempt in tries if attempt.state == Attempt.State.BROKEN and not attempt.forgiven]
    if broken:
        row = row_for(broken[-1])
        row.respond(job, [attempt for attempt in broken if row_for(attempt) is row])


def _who(attempt: Attempt) -> str:
    if attempt.role in (Attempt.CHECK, Attempt.PROOF):
        return f"The {attempt.role} “{attempt.name}”"
    return "Set-up" if attempt.role == Attempt.SETUP else f"The {attempt.role} by {attempt.name}"


def _stuck(broken: Broken, kind: type[Stuck] = Stuck) -> Stuck:
    last, times = broken[-1], f" {len(broken)} times" if len(broken) > 1 else ""
    summary = f"{_who(last)} broke down{times}. {last.detail}"
    return kind("breakdown", summary, last.log[-LOG_EXCERPT:], attempts=[attempt.pk for attempt in broken])
