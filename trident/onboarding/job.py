"""Onboarding: propose settings, try them on the target branch, and have an agent repair them a few times at most."""

from dataclasses import asdict

from django.core.exceptions import ValidationError

from trident.detection import propose
from trident.jobs.advance import JobKind
from trident.jobs.models import Attempt, Job
from trident.jobs.state import change
from trident.jobs.target import target_tip
from trident.jobs.waiting import Stuck
from trident.onboarding.models import Onboarding, Trial
from trident.onboarding.recipe import Recipe, in_effect
from trident.onboarding.repair import MAX_REPAIRS, repair
from trident.onboarding.trying import Trying
from trident.projects.settings import Policy
from trident.supplies.models import Supply

Step = Onboarding.Step


def _propose(job: Onboarding) -> None:
    project = job.project
    tip = target_tip(project)
    if job.given:
        recipe = Recipe(job.given["settings"], job.given["variables"])
        _begin(job, Trial.Origin.PERSON, recipe, test=job.given["test"], head=tip)
        return
    present = {} if job.afresh else in_effect(project.settings, Policy.at(project.mirror, tip))
    if Recipe(present, {}).policy.checks:
        _begin(job, Trial.Origin.PRESENT, Recipe(present, {}), head=tip)
        return
    found = propose(project.mirror, tip)
    supplied = set(project.supplies.values_list("name", flat=True))
    variables = {name: value for name, value in found.variables.items() if name not in supplied}
    reasons = found.reasons | dict.fromkeys(present, "From the project's present settings.")
    _begin(job, Trial.Origin.DETECTED, Recipe.parse(found.settings | present, variables), head=tip, reasons=reasons)


def _begin(
    job: Onboarding, origin: str, recipe: Recipe, *, test: str = "", summary: str = "", **fields: object
) -> None:
    secrets = set(job.project.supplies.filter(kind=Supply.Kind.VARIABLE, secret=True).values_list("name", flat=True))
    recipe = Recipe(recipe.settings, {name: value for name, value in recipe.variables.items() if name not in secrets})
    with change(job, "proposed", {"origin": origin}, actor="", step=Step.TRY, turn=job.turn + 1, faults=0, **fields):
        job.trials.create(turn=job.turn + 1, origin=origin, test=test, summary=summary, **asdict(recipe))


def _try(job: Onboarding) -> None:
    *repaired, trial = job.trials.all()
    Trying(job, trial).conclude()
    if not trial.problem:
        then: dict[str, object] = {"state": Job.State.FINISHED}
    elif hosts := _refused_to_a_repair(trial):
        ending = f"An agent's set-up may not reach {', '.join(hosts)}. Read its settings, and try them as your own."
        then = {"state": Job.State.FINISHED, "ending": ending}
    elif len(repaired) >= MAX_REPAIRS:
        then = {"state": Job.State.FINISHED, "ending": f"The agent has had its {MAX_REPAIRS} tries at a repair."}
    else:
        then = {"step": Step.REPAIR, "turn": job.turn + 1, "round": len(repaired) + 1, "improvises": True}
    with change(job, "tried", {"trial": trial.pk, "state": trial.state}, actor="", faults=0, **then):
        trial.save()


def _refused_to_a_repair(trial: Trial) -> list[str]:
    """No further repair could cure that."""
    setup = trial.attempts.filter(role=Attempt.SETUP).last() if trial.origin == Trial.Origin.REPAIR else None
    return setup.refused_hosts if setup and not setup.passed else []


def _repair(job: Onboarding) -> None:
    try:
        result = repair(job)
    except ValidationError as error:
        raise Stuck("settings", f"Edit the settings, since no repair could be asked for. {error.messages[0]}") from None
    if not result.settings:
        raise Stuck("settings", f"The agent found no repair. It says: {result.summary}")
    recipe, test = Recipe.from_toml(result.settings), (result.test or "").strip()
    if any((trial.recipe.toml, trial.test) == (recipe.toml, test) for trial in job.trials.all()):
        raise Stuck("settings", f"The agent gave settings that had already been tried. It says: {result.summary}")
    _begin(job, Trial.Origin.REPAIR, recipe, test=test, summary=result.summary)


def _give_up(job: Onboarding, stuck: Stuck) -> None:
    """The person is told on onboarding's own page, where the settings can be edited, so the queue stays clear."""
    detail = "" if stuck.subject.get("attempts") else stuck.subject["detail"]
    with change(job, "failed", state=Job.State.FINISHED, ending=f"{stuck} {detail}".strip()):
        job.holds.all().delete()
        job.trials.filter(state=Trial.State.RUNNING).update(state=Trial.State.FAILED)


STEPS = {Step.PROPOSE: _propose, Step.TRY: _try, Step.REPAIR: _repair}

ONBOARDING = JobKind[Onboarding](
    load=lambda pk: Onboarding.objects.select_related("project").get(pk=pk),
    take_step=lambda job: STEPS[Step(job.step)](job),
    give_up=_give_up,
)
