"""Running one trial's commands in the room, as a run's checks and proofs would run them."""

import shlex
from dataclasses import dataclass, field

from trident.jobs.models import Attempt
from trident.jobs.orders import CommandOrder, Order, digest
from trident.jobs.waiting import Stuck
from trident.jobs.work import SetupFailed, obtain
from trident.onboarding.models import Onboarding, Trial
from trident.onboarding.samples import absent, samples
from trident.pipeline.checking.checks import COULD_NOT_RUN, Suite
from trident.proofs import command
from trident.proofs.verdict import HAPPENED, Seen, Side, judge

# To a run these are breakdowns, to be tried again. Here the settings are the likely cause.
FAULTS_OF_SETTINGS = ("setup", "deadline", "silence", "not_started", "memory", "processes", "disk")
CONTROL = "a test that does not exist"
# The formatter is only seen to start, so any file will do.
FORMAT = 'IFS= read -r -d "" file < <(git ls-files -z); bash -e -o pipefail -c {command} format "./$file"'


@dataclass
class Trying:
    """`conclude` fills in the trial without saving it. Like any step, it is run again from its top until it returns."""

    job: Onboarding
    trial: Trial
    _stages: list[list[Order]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._mark = digest("trial", self.job.pk, self.trial.pk)
        work = Suite(self.job.head, self.job.head, self.trial.recipe.policy, self._mark).work()
        self._checks = [order for stage in work.stages for order in stage]
        # An agent's set-up is not the target branch's own.
        trusted = self.trial.origin != Trial.Origin.REPAIR
        self._bench = work.bench.with_trust(trusted)

    def conclude(self) -> None:
        trial = self.trial
        try:
            trial.problem = self._check()
        except SetupFailed as failed:
            trial.problem = f"Set-up ended with status {failed.attempt.exit_code}."
        except Stuck as stuck:
            if stuck.subject["cause"] != "breakdown":
                raise
            trial.problem = str(stuck)
        trial.state = Trial.State.FAILED if trial.problem else Trial.State.GREEN
        if not trial.problem:
            problems = {place: self._try_test_one(place) for place in trial.recipe.lines if _is_test_one(place)}
            problems[("format",)] = self._try_format()
            trial.left_out = [place for place, problem in problems.items() if problem]
            trial.problem = " ".join(f"{'.'.join(place)}: {problems[place]}" for place in trial.left_out)

    def _check(self) -> str:
        if not self._checks:
            return "There is no check to run."
        broken = self.trial.attempts.filter(fault__in=FAULTS_OF_SETTINGS, role__in=[Attempt.SETUP, Attempt.CHECK])
        if attempt := broken.last():
            return f"{attempt.name[:1].upper()}{attempt.name[1:]} did not finish. {attempt.detail}"
        failed = [f"“{attempt.name}”" for attempt in self._then(*self._checks) if not attempt.passed]
        return f"The check{'s' * (len(failed) > 1)} {', '.join(failed)} failed." if failed else ""

    def _try_test_one(self, place: tuple[str, ...]) -> str:
        """It must pass for a test that exists, and not for one that does not, or it ignores the name."""
        trial, test_one = self.trial, self.trial.recipe.lines[place]
        paths = tuple(trial.settings["components"][place[1]]["paths"]) if len(place) > 1 else ()
        found = samples(self.job.project.mirror, self.job.head, test_one, paths)
        if not (names := list(dict.fromkeys(filter(command.is_a_name, [trial.test, *found])))):
            trial.notes.append(f"{'.'.join(place)} was not tried, because Trident found no test to name.")
            return ""
        seen = []
        for name in names:
            real = self._one_test(place, name, name)
            if (after := judge(name, real, real).after) != Seen.PASSED:
                seen.append(f"{name} {HAPPENED[after]}")
                continue
            if judge(name, self._one_test(place, absent(name), CONTROL), real).before == Seen.PASSED:
                return f"It passes for {CONTROL}, so it does not run the one that is named."
            trial.notes.append(f"{'.'.join(place)} ran {name}, and did not pass for {CONTROL}.")
            return ""
        return f"It ran no test that passed: {'; '.join(seen)}."

    def _one_test(self, place: tuple[str, ...], test: str, label: str) -> Side:
        key, script = (
            f"proof:{self._mark}:{digest(place, test, label)}",
            command.one_try(self.trial.recipe.lines[place]),
        )
        [attempt] = self._then(CommandOrder(key, Attempt.PROOF, label[:200], script, env={command.VARIABLE: test}))
        return Side(attempt.exit_code, attempt.log)

    def _try_format(self) -> str:
        if not (formatter := self.trial.settings.get("format")):
            return ""
        script = FORMAT.format(command=shlex.quote(formatter.replace("{files}", '"$@"')))
        [attempt] = self._then(CommandOrder(f"format:{self._mark}", Attempt.FORMAT, "formatter", script))
        return "Its program is missing." if attempt.exit_code in COULD_NOT_RUN else ""

    def _then(self, *orders: Order) -> list[Attempt]:
        """One after another, in the checkout that those before them have left."""
        self._stages += [[order] for order in orders]
        return obtain(self.job, self._bench, *self._stages)[-len(orders) :]


def _is_test_one(place: tuple[str, ...]) -> bool:
    return place == ("test_one",) or (len(place) == 3 and (place[0], place[2]) == ("components", "test_one"))
