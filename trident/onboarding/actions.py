"""What an admin can do with onboarding."""

from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.db import transaction

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.detection import propose
from trident.errors import Conflict
from trident.jobs.actions import stop
from trident.jobs.models import Job
from trident.jobs.orders import digest
from trident.jobs.state import announce, change
from trident.onboarding.models import Onboarding, Trial
from trident.onboarding.recipe import NOTHING, Recipe, commands_of
from trident.projects.actions import change_project, refresh_tip
from trident.projects.models import Project
from trident.projects.settings import POLICY_FILE, Policy
from trident.proofs.command import is_a_name
from trident.remotes.remote import RemoteError
from trident.supplies.actions import supply
from trident.supplies.models import Audience, Supply


def latest_onboarding(project: Project) -> Onboarding | None:
    return Onboarding.objects.filter(project=project).select_related("project").order_by("pk").last()


def needs_onboarding(project: Project) -> bool:
    has_checks = Policy().under(project.settings).checks
    return not (has_checks or project.mirror.resolve(f"{project.tip}:{POLICY_FILE}"))


@transaction.atomic
def start_onboarding(
    actor: User, project: Project, recipe: Recipe | None = None, *, test: str = "", afresh: bool = False
) -> Onboarding:
    """Tries `recipe`, or else the project's present commands, or else a proposal. It replaces any earlier one."""
    require_admin(actor)
    if test and not (recipe and is_a_name(test)):
        raise ValidationError({"test": "Give the name of one test, together with the settings that run it."})
    if recipe and not recipe.policy.checks:
        raise ValidationError("Give at least one check.")
    project = Project.objects.select_for_update().get(pk=project.pk)
    stop_onboarding(actor, project)
    job = Onboarding.objects.create(
        project=project,
        author_id=actor.pk,
        kind=Onboarding.KIND,
        step=Onboarding.Step.PROPOSE,
        title=f"Onboarding {project.name}",
        given=recipe and asdict(recipe) | {"test": test},
        afresh=afresh,
        basis=_basis(project),
    )
    announce(job.pk, "submitted", actor=actor.username)
    return job


@transaction.atomic
def stop_onboarding(actor: User, project: Project) -> None:
    require_admin(actor)
    for job in Onboarding.objects.filter(project=project, state=Job.State.ACTIVE).select_for_update(of=["self"]):
        stop(actor, job)


def confirm(actor: User, project: Project, trial_id: int, *, accept_repair: bool = False) -> Onboarding:
    """Puts a green trial's settings into effect. Confirming it again changes nothing."""
    require_admin(actor)
    job = latest_onboarding(project)
    if job and job.confirmed_id == trial_id:
        return job
    trial = job.green if job and job.state != Job.State.ACTIVE else None
    if not (job and trial and trial.pk == trial_id):
        raise Conflict("Only the newest settings that are green can be confirmed, once nothing more is being tried.")
    if trial.origin == Trial.Origin.REPAIR and not accept_repair:
        raise ValidationError({"accept_repair": "An agent changed these settings. Read its changes, and accept them."})
    file = _file_at_the_tip(actor, project, job.head)
    with transaction.atomic():
        project = Project.objects.select_for_update().get(pk=project.pk)
        if job != latest_onboarding(project) or job.basis != _basis(project):
            raise Conflict("The project's settings have changed since these were tried. Try them again.")
        with change(job, "confirmed", actor=actor.username, confirmed=trial, confirmed_by=actor.username):
            change_project(actor, project, settings=trial.proven.over(file))
            for name, value in trial.variables.items():
                kind, everyone = Supply.Kind.VARIABLE, Audience.values
                supply(actor, project, kind, name, content=value.encode(), given_to=everyone, secret=False)
    return job


def _basis(project: Project) -> str:
    supplies = list(project.supplies.values_list("pk", "changed"))
    return digest(project.base, [project.chosen.get(key) for key in NOTHING], project.settings.open_hosts, supplies)


def _file_at_the_tip(actor: User, project: Project, tried: str) -> Policy:
    """A busy branch would never stand still, so it may move, but not in how it is built and tested."""
    try:
        refresh_tip(actor, project)
    except RemoteError as error:
        raise ValidationError(f"Trident could not look at {project.base}. {error}") from None
    mirror, tip = project.mirror, project.tip

    def described(commit: str) -> object:
        found = propose(mirror, commit)
        return found.settings, found.variables, commands_of(Policy.at(mirror, commit))

    if tip != tried and not (mirror.contains(tip, tried) and described(tip) == described(tried)):
        raise Conflict(f"{project.base} has changed too much since these were green at {tried[:7]}. Try them again.")
    return Policy.at(mirror, tip)
