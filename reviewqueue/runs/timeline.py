"""A run's attempts and decisions in order, by round."""

from dataclasses import dataclass, field

from django.db.models import QuerySet

from trident.agents.schemas import ReviewResult
from trident.jobs.models import Attempt, Decision
from trident.pipeline.checks import COULD_NOT_RUN
from trident.pipeline.models import Run
from trident.pipeline.table import Step

# Each outcome's icon and tone. A breakdown has those of no verdict.
LOOKS = {
    "running": ("spin", "blue spin"),
    "broken": ("unplugged", "grey"),
    "stopped": ("stop", "grey"),
    "missing": ("risk", "amber"),
    "passed": ("passed", "green"),
    "failed": ("failed", "red"),
    "approves": ("passed", "green"),
    "objects": ("alert", "amber"),
    "done": ("passed", "green"),
}


@dataclass(frozen=True)
class Entry:
    attempt: Attempt

    @property
    def outcome(self) -> str:
        attempt = self.attempt
        if attempt.state != Attempt.State.DONE:
            return attempt.state
        if attempt.role == Step.REVIEW:
            return "approves" if ReviewResult.model_validate(attempt.result).passed else "objects"
        if attempt.agent_kind:
            return "done"
        if attempt.exit_code in COULD_NOT_RUN:
            return "missing"
        return "passed" if attempt.passed else "failed"

    @property
    def look(self) -> tuple[str, str]:
        return LOOKS[self.outcome]


@dataclass
class Round:
    # 0 is the planning.
    number: int
    entries: list[Entry | Decision] = field(default_factory=list)


def entries_of(attempts: QuerySet[Attempt]) -> list[Entry]:
    return [Entry(attempt) for attempt in attempts.defer("log", "input")]


def timeline_of(run: Run) -> list[Round]:
    """A decision stands in the round of the attempt before it."""
    entries: list[Entry | Decision] = [*entries_of(run.attempts.all()), *run.decisions.defer("subject")]
    rounds = [Round(0)]
    for entry in sorted(entries, key=lambda each: (each.attempt if isinstance(each, Entry) else each).created):
        if isinstance(entry, Entry) and entry.attempt.role != Step.PLAN and entry.attempt.round != rounds[-1].number:
            rounds.append(Round(entry.attempt.round))
        rounds[-1].entries.append(entry)
    return rounds
