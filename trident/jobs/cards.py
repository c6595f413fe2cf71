"""The kinds of decision, and all that the queue, the API and notices need to know of each.

A card's page is templates/cards/KIND.html. Most troubles need no new kind: raise `Stuck` with a new cause.
"""

from dataclasses import dataclass

from django.db import models


class Action(models.TextChoices):
    APPROVE = "approve"
    REQUEST_CHANGES = "request_changes"
    ANSWER = "answer"
    RETRY = "retry"
    OVERRULE = "overrule"
    PARK = "park"


class CardKind(models.TextChoices):
    QUESTION = "question"
    PLAN = "plan"
    MERGE = "merge"
    STUCK = "stuck"


@dataclass(frozen=True)
class Card:
    offers: tuple[Action, ...]
    # Why its job is held.
    waiting: str
    # What a notice calls one, and what people switch on and off.
    notice: str
    topic: str
    # Its colour.
    tone: str


_AT_A_GATE = (Action.APPROVE, Action.REQUEST_CHANGES, Action.PARK)
CARDS: dict[str, Card] = {
    CardKind.QUESTION: Card(
        offers=(Action.ANSWER, Action.PARK),
        waiting="Waiting for a person to answer the planner.",
        notice="Question",
        topic="Questions",
        tone="blue",
    ),
    CardKind.PLAN: Card(
        offers=_AT_A_GATE,
        waiting="Waiting for a person to decide on the plan.",
        notice="Plan to approve",
        topic="Plans to approve",
        tone="violet",
    ),
    CardKind.MERGE: Card(
        offers=_AT_A_GATE,
        waiting="Waiting for a person to decide on the merge.",
        notice="Merge to approve",
        topic="Merges to approve",
        tone="green",
    ),
    CardKind.STUCK: Card(
        offers=(Action.RETRY, Action.PARK),
        waiting="Stuck, and waiting for a person.",
        notice="Stuck",
        topic="Stuck runs",
        tone="red",
    ),
}
