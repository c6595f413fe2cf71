"""What a run is likely to take, from the runs that the project has merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil, floor
from statistics import median

from django.db.models import Count, DurationField, F, Q, Sum

from trident.budgets import purses
from trident.budgets.amounts import TOKENS, in_words
from trident.history.limits import RUNS_OF_A_SIZE, recent
from trident.jobs.models import Attempt, Budget, Job
from trident.projects.models import Project

RECENT_RUNS = 20
# Two contracts are of like size while one has at most this many times the fixes of the other.
LIKE = 1.5


@dataclass(frozen=True)
class Range:
    unit: str
    # The runs for which it is known.
    runs: int
    least: float
    usual: float
    most: float
    # Some calls did not report it, so the true figures are higher.
    partial: bool

    @property
    def usually(self) -> str:
        return f"{'at least' if self.partial else 'about'} {in_words(self.unit, self.usual)}"

    @property
    def spread(self) -> str:
        least, most = in_words(self.unit, self.least), in_words(self.unit, self.most)
        return "" if least == most else f"{least.removesuffix(' tokens')} to {most}"


def runs_of_like_size(project: Project, fixes: int) -> list[int]:
    """The newest with about so many fixes, or none while they are too few to go by."""
    alike = recent(project).filter(fixes__range=(ceil(fixes / LIKE), floor(fixes * LIKE)), run__isnull=False)
    runs = list(alike.values_list("run", flat=True)[:RECENT_RUNS])
    return runs if len(runs) >= RUNS_OF_A_SIZE else []


def estimate(project: Project, like: Sequence[int] = ()) -> dict[str, Range]:
    """From these runs, or else the newest. By unit, and empty with no history. What no call reported is left out."""
    merged = Job.objects.filter(project=project, kind=Job.RUN, step="merged").order_by("-changed")
    calls = Attempt.objects.filter(job__in=like or merged.values_list("pk", flat=True)[:RECENT_RUNS]).exclude(
        agent_kind=""
    )
    runs = calls.values("job").annotate(
        usd=Sum("cost_usd"),
        unpriced=Count("pk", filter=Q(cost_usd=None)),
        tokens=Sum(TOKENS),
        uncounted=Count("pk", filter=Q(input_tokens=0, output_tokens=0)),
        time=Sum(F("ended") - F("started"), output_field=DurationField()),
    )
    known = {
        "usd": [run["usd"] for run in runs if run["usd"] is not None],
        "tokens": [run["tokens"] for run in runs if run["tokens"]],
        "seconds": [(run["time"] or timedelta()).total_seconds() for run in runs],
    }
    gaps = {"usd": any(run["unpriced"] for run in runs), "tokens": any(run["uncounted"] for run in runs)}
    return {
        unit: Range(unit, len(each), min(each), median(each), max(each), gaps.get(unit, False))
        for unit, each in known.items()
        if each
    }


def shortfall(project: Project, budget: Budget | None, runs: int) -> str:
    """Why the budgets are unlikely to pay for so many more runs, if they are."""
    drawn_on = [*([purses.of_budget(budget)] if budget else []), *purses.of_project(project)]
    usual = estimate(project) if drawn_on else {}
    for purse in drawn_on:
        if purse.used_up:
            return f"{purse.name} is spent. {purse.standing}"
        for unit in purse.limits:
            if unit in usual and (wanted := usual[unit].usual * runs) > purse.left[unit]:
                left, likely = in_words(unit, purse.left[unit]), in_words(unit, wanted)
                return f"{purse.name} has {left} left. Going by this project's merged runs, the work takes {likely}."
    return ""
