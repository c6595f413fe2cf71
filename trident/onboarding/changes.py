"""What an agent's repairs have changed, for the person who must accept it.

No rule can tell that a command still checks something, so every difference is shown. Warnings only point.
"""

import re
from dataclasses import dataclass

from trident.jobs.models import Attempt
from trident.onboarding.models import Trial
from trident.proofs.runners import read

# A variable can give a runner options too.
OF_OPTIONS = {
    r"--(ignore|deselect|exclude|skip|co\b|collect-only|no-run|passWithNoTests|if-present|testPathIgnore)"
    r"|(?<!\S)-(k|skip|run|short|DskipTests)\b|-m\s+['\"]?not\b": "It may leave tests out.",
}
OF_CHECKS = OF_OPTIONS | {
    r"\|\||\bexit 0\b|\bset \+|\btrap\b|--exit-zero|(?<![&>])&\s*$": "It may hide a failure.",
    r"\A\s*(true|:|echo\b[^;&|\n]*)\s*\Z": "It checks nothing.",
}


@dataclass(frozen=True)
class Change:
    place: str
    before: str | None
    after: str | None
    warning: str


def changes_in(trial: Trial) -> list[Change]:
    """Since the first trial, whose settings no agent wrote."""
    if trial.origin != Trial.Origin.REPAIR:
        return []
    before, after = trial.onboarding.trials.all()[0].recipe.lines, trial.recipe.lines
    return [
        Change(".".join(place), before.get(place), after.get(place), _warning(place, before, after))
        for place in before | after
        if before.get(place) != after.get(place)
    ]


def warnings_on(trial: Trial) -> list[str]:
    warnings = [f"{change.place}: {change.warning}" for change in changes_in(trial) if change.warning]
    if trial.state != Trial.State.GREEN:
        return warnings
    ran = _tests_run(trial)
    most = max(map(_tests_run, trial.onboarding.trials.filter(pk__lt=trial.pk)), default=0)
    if ran < most:
        warnings.append(f"The checks ran {ran:,} test{'s' * (ran != 1)}, where an earlier try ran {most:,}.")
    return warnings


def _warning(place: tuple[str, ...], before: dict[tuple[str, ...], str], after: dict[tuple[str, ...], str]) -> str:
    if place not in after:
        return "This check was removed." if "checks" in place else ""
    signs = OF_CHECKS if "checks" in place else OF_OPTIONS if place[0] == "variables" else {}
    old, new = before.get(place, ""), after[place]
    return " ".join(said for sign, said in signs.items() if len(re.findall(sign, new)) > len(re.findall(sign, old)))


def _tests_run(trial: Trial) -> int:
    logs = dict(trial.attempts.filter(role=Attempt.CHECK).values_list("key", "log"))
    return sum(report.passed + report.failed for report in map(read, logs.values()))
