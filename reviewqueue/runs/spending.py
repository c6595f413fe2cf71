"""Where a run's time and money went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from trident.jobs.models import Attempt
from trident.pipeline.table import Step

# Each share's label, tone and roles.
SHARES: list[tuple[str, str, list[str]]] = [
    ("Plan", "violet", [Step.PLAN]),
    ("Forge", "blue", [Step.BUILD, Step.FIX]),
    ("Checks", "grey", [Attempt.SETUP, Attempt.CHECK, Attempt.PROOF]),
    ("Argus", "amber", [Step.REVIEW]),
]


@dataclass(frozen=True)
class Share:
    label: str
    tone: str
    amount: float
    # Percentages of the gauge.
    left: float
    width: float

    @property
    def duration(self) -> timedelta:
        return timedelta(seconds=self.amount)


@dataclass(frozen=True)
class Spending:
    """Of the attempts that have ended. Those that ran side by side count each in full."""

    attempts: Sequence[Attempt]

    @property
    def time(self) -> list[Share]:
        return self._shares(lambda attempt: attempt.duration.total_seconds() if attempt.ended else 0)

    @property
    def money(self) -> list[Share]:
        return self._shares(lambda attempt: attempt.cost_usd or 0)

    @property
    def duration(self) -> timedelta:
        return sum((share.duration for share in self.time), timedelta())

    @property
    def usd(self) -> float:
        return sum(share.amount for share in self.money)

    @property
    def lacks_a_price(self) -> bool:
        return any(each.agent_kind and each.ended and each.cost_usd is None for each in self.attempts)

    def _shares(self, measure: Callable[[Attempt], float]) -> list[Share]:
        amounts = [sum(measure(each) for each in self.attempts if each.role in roles) for _, _, roles in SHARES]
        shares, left = [], 0.0
        for (label, tone, _), amount in zip(SHARES, amounts, strict=True):
            if amount > 0:
                shares.append(Share(label, tone, amount, left, 100 * amount / sum(amounts)))
                left += shares[-1].width
        return shares
