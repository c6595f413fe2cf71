"""Moving a run along the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model

from trident.jobs.models import Job
from trident.jobs.state import change
from trident.pipeline.models import Run
from trident.pipeline.table import MOVES, Outcome, Step


@dataclass(frozen=True)
class Result:
    """A step's outcome, with the rows to save and the run's fields to set in the same transaction."""

    outcome: Outcome
    rows: Sequence[Model] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    # More to write in that transaction, while the run still has its old fields.
    also: Callable[[], None] = lambda: None


def move(run: Run, result: Result, actor: str = "") -> None:
    step = MOVES[Step(run.step)][result.outcome]
    state = Job.State.FINISHED if step == Step.MERGED else run.state
    data = {"from": run.step, "outcome": result.outcome, "to": step, "round": run.round}
    with change(run, "moved", data, actor=actor, step=step, state=state, turn=run.turn + 1, faults=0, **result.fields):
        for row in result.rows:
            row.save()
        result.also()
