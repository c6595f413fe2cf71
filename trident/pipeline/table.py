"""The legal moves of a run. A step names its outcome, and this table alone says where that leads."""

from enum import StrEnum, auto

from django.db import models


class Step(models.TextChoices):
    PLAN = "plan", "Planning"
    QUESTION = "question", "Waiting for an answer"
    PLAN_GATE = "plan_gate", "Waiting for the plan decision"
    BUILD = "build", "Building"
    CHECK = "check", "Checking"
    REVIEW = "review", "Reviewing"
    DISPUTE = "dispute", "Waiting for a ruling on the findings"
    ROUND_GATE = "round_gate", "Starting another round"
    FIX = "fix", "Fixing"
    PUBLISH = "publish", "Pushing the branch"
    MERGE_GATE = "merge_gate", "Waiting for the merge decision"
    LAND = "land", "Landing"
    VERIFY = "verify", "Checking what was merged"
    MERGED = "merged", "Merged"


class Outcome(StrEnum):
    PLANNED = auto()
    ASKED = auto()
    ANSWERED = auto()
    APPROVED = auto()
    CHANGES_REQUESTED = auto()
    BUILT = auto()
    RETRIED = auto()  # The step starts afresh.
    PASSED = auto()
    FAILED = auto()
    ALLOWED = auto()
    PUBLISHED = auto()
    MOVED = auto()  # The run's commit has changed without Forge, as when someone pushes to its branch.
    RESTACKED = auto()  # It stands on something new, and its own diff is as it was.
    CONFLICTED = auto()
    AMENDED = auto()  # Forge proposes a change to the contract.
    RETHOUGHT = auto()  # Forge ran out of room and got nowhere.
    SPLIT = auto()  # The run goes on as the last of its parts.
    DISPUTED = auto()  # Another round would not settle what the reviewers found.
    OVERRULED = auto()
    LANDED = auto()
    HEARD = auto()  # There is feedback on the pull request.
    MERGED_THERE = auto()  # The remote made the merge commit, for Trident or for a person.
    REVISED = auto()  # A person changed the contract.


MOVES: dict[Step, dict[Outcome, Step]] = {
    Step.PLAN: {Outcome.PLANNED: Step.PLAN_GATE, Outcome.ASKED: Step.QUESTION},
    Step.QUESTION: {Outcome.ANSWERED: Step.PLAN},
    Step.PLAN_GATE: {Outcome.APPROVED: Step.BUILD, Outcome.CHANGES_REQUESTED: Step.PLAN, Outcome.SPLIT: Step.PLAN},
    Step.BUILD: {
        Outcome.BUILT: Step.CHECK,
        Outcome.RETRIED: Step.BUILD,
        Outcome.AMENDED: Step.PLAN_GATE,
        Outcome.RETHOUGHT: Step.PLAN,
    },
    Step.CHECK: {Outcome.PASSED: Step.REVIEW, Outcome.FAILED: Step.ROUND_GATE, Outcome.RETRIED: Step.CHECK},
    Step.REVIEW: {Outcome.PASSED: Step.PUBLISH, Outcome.FAILED: Step.ROUND_GATE, Outcome.DISPUTED: Step.DISPUTE},
    Step.DISPUTE: {Outcome.OVERRULED: Step.PUBLISH, Outcome.FAILED: Step.ROUND_GATE},
    Step.ROUND_GATE: {Outcome.ALLOWED: Step.FIX},
    Step.FIX: {
        Outcome.BUILT: Step.CHECK,
        Outcome.RETRIED: Step.FIX,
        Outcome.AMENDED: Step.PLAN_GATE,
        Outcome.RETHOUGHT: Step.PLAN,
    },
    Step.PUBLISH: {Outcome.PUBLISHED: Step.MERGE_GATE},
    Step.MERGE_GATE: {
        Outcome.APPROVED: Step.LAND,
        Outcome.CHANGES_REQUESTED: Step.ROUND_GATE,
        Outcome.HEARD: Step.ROUND_GATE,
        Outcome.RETRIED: Step.PUBLISH,
    },
    Step.LAND: {
        Outcome.LANDED: Step.MERGED,
        Outcome.FAILED: Step.ROUND_GATE,
        Outcome.HEARD: Step.ROUND_GATE,
        Outcome.RETRIED: Step.LAND,
    },
}

AFTER_THE_PLAN = [step for step in MOVES if step not in (Step.PLAN, Step.QUESTION, Step.PLAN_GATE)]

# What people do outside the decisions can come at any of these steps.
for _step, _moves in MOVES.items():
    _moves |= {Outcome.REVISED: Step.PLAN, Outcome.MERGED_THERE: Step.VERIFY}
    if _step in AFTER_THE_PLAN:
        _moves |= {Outcome.MOVED: Step.CHECK, Outcome.RESTACKED: Step.CHECK, Outcome.CONFLICTED: Step.ROUND_GATE}

# The merge has happened, so there is no way back from here.
MOVES[Step.VERIFY] = {Outcome.LANDED: Step.MERGED, Outcome.RETRIED: Step.VERIFY}

# The steps of each stage before the last, which is the merge.
STAGES = [
    (Step.PLAN, Step.QUESTION, Step.PLAN_GATE),
    (Step.BUILD, Step.ROUND_GATE, Step.FIX),
    (Step.CHECK,),
    (Step.REVIEW, Step.DISPUTE),
]
# The way that a run takes if nothing goes wrong, and what its page calls the steps that are still to come on it.
GOES_WELL = {
    *(Outcome.PLANNED, Outcome.ANSWERED, Outcome.APPROVED, Outcome.BUILT),
    *(Outcome.PASSED, Outcome.ALLOWED, Outcome.PUBLISHED),
}
AHEAD = {
    Step.PLAN_GATE: "Plan decision",
    Step.BUILD: "Build",
    Step.FIX: "Fix",
    Step.CHECK: "Checks",
    Step.REVIEW: "Argus review",
    Step.MERGE_GATE: "Merge decision",
}
