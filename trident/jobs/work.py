"""Getting the results that a step has ordered: from earlier attempts where there are any, or else from new ones."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone

from trident.jobs.launch import launch
from trident.jobs.models import Attempt, Checkout, Hold, Job
from trident.jobs.orders import AgentOrder, Bench, CommandOrder, Order
from trident.jobs.waiting import NotYet, Stuck, next_try, wait

# Trying again cannot cure these.
NEED_A_PERSON = {"auth", "credit", "limit"}
LOG_EXCERPT = 3000


class SetupFailed(Exception):
    """Set-up failed on a commit that an agent wrote, which is a verdict on that commit."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt


def obtain(job: Job, bench: Bench, orders: Sequence[Order]) -> list[Attempt]:
    """The finished attempt of each order. Those without one are started together, and the step waits."""
    setup_key = f"setup:{bench.mark}"
    tries: dict[str, list[Attempt]] = {key: [] for key in [setup_key, *(order.key for order in orders)]}
    for attempt in job.attempts.filter(key__in=tries).defer("input"):
        tries[attempt.key].append(attempt)
    done = {key: attempt for key, each in tries.items() for attempt in each if attempt.state == Attempt.State.DONE}
    missing = [order for order in orders if order.key not in done]
    if not missing:
        return [done[order.key] for order in orders]
    if setup_key in done and not done[setup_key].passed:
        raise SetupFailed(done[setup_key])

    for order in missing:
        _require_agent_ready(order)
        _back_off(job, tries[order.key])
    checkout = job.checkouts.filter(lane=bench.lane).first()
    if bench.setup and not _is_ready(checkout, bench):
        _back_off(job, tries[setup_key])
        setup = CommandOrder(setup_key, Attempt.SETUP, "set-up", bench.setup.command)
        launch(job, replace(bench, commit=bench.setup.commit), checkout, [(setup, "")])
    else:
        launch(job, bench, checkout, [(order, _last_trouble(tries[order.key])) for order in missing])
    raise NotYet


def _is_ready(checkout: Checkout | None, bench: Bench) -> bool:
    return checkout is not None and (checkout.ready == bench.mark or checkout.unsaved)


def _require_agent_ready(order: Order) -> None:
    if isinstance(order, AgentOrder) and not order.agent.is_ready:
        raise Stuck("agent", f"The agent {order.agent.name} has no API key. An admin enters it in Settings.")


def _back_off(job: Job, tries: list[Attempt]) -> None:
    broken = [attempt for attempt in tries if attempt.state == Attempt.State.BROKEN and not attempt.forgiven]
    if not broken:
        return
    last = broken[-1]
    assert last.ended is not None
    who = "Set-up" if last.role == Attempt.SETUP else f"The {last.role} by {last.name}"
    who = f"The check “{last.name}”" if last.role == Attempt.CHECK else who
    due = next_try(len(broken), last.ended)
    if due is None or last.fault in NEED_A_PERSON:
        times = f" {len(broken)} times" if len(broken) > 1 else ""
        summary = f"{who} broke down{times}. {last.detail}"
        raise Stuck("breakdown", summary, last.log[-LOG_EXCERPT:], attempts=[attempt.pk for attempt in broken])
    if due > timezone.now():
        wait(job, Hold.Kind.BACKOFF, f"{who} broke down, and will be tried again. {last.detail}", until=due)


def _last_trouble(tries: list[Attempt]) -> str:
    return tries[-1].detail if tries else ""
