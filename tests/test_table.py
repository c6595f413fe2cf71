"""The transition table, read as a graph."""

import pytest

from trident.pipeline.kind import STEPS
from trident.pipeline.table import MOVES, Outcome, Step


def reachable(start, *without):
    """The steps that follow from `start`, if the moves `without` are never taken."""
    seen, waiting = set(), [start]
    while waiting:
        step = waiting.pop()
        found = {to for outcome, to in MOVES.get(step, {}).items() if (step, outcome) not in without} - seen
        seen |= found
        waiting += found
    return seen


def test_every_step_has_code_and_a_way_to_the_merge():
    assert set(STEPS) == set(MOVES) == set(Step) - {Step.MERGED}
    assert all(Step.MERGED in reachable(step) for step in STEPS)


def test_nothing_is_built_without_the_plans_approval():
    assert not {Step.BUILD, Step.FIX, Step.LAND} & reachable(Step.PLAN, (Step.PLAN_GATE, Outcome.APPROVED))


@pytest.mark.parametrize("writer", [Step.BUILD, Step.FIX])
@pytest.mark.parametrize(
    "gate",
    [
        [(Step.CHECK, Outcome.PASSED)],
        [(Step.REVIEW, Outcome.PASSED), (Step.DISPUTE, Outcome.OVERRULED)],
        [(Step.MERGE_GATE, Outcome.APPROVED)],
    ],
)
def test_no_work_lands_without_passing_each_gate_after_it_was_written(writer, gate):
    assert Step.LAND not in reachable(writer, *gate)


def test_every_way_back_to_forge_is_counted():
    assert Step.FIX not in reachable(Step.CHECK, (Step.ROUND_GATE, Outcome.ALLOWED))
