"""The run that adds trident.toml, and stepping aside for that file once it is merged."""

from contextlib import suppress
from functools import lru_cache

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.errors import Conflict
from trident.jobs.models import Job
from trident.jobs.state import Stale, change
from trident.onboarding.actions import latest_onboarding
from trident.onboarding.models import Onboarding
from trident.onboarding.recipe import NOTHING, Recipe, commands_of, in_effect
from trident.pipeline.actions import start_run
from trident.pipeline.contract import Contract, Gap, Item
from trident.pipeline.models import Run
from trident.projects.models import Project
from trident.projects.settings import POLICY_FILE, Policy
from trident.vcs.git import GitError
from trident.vcs.mirror import Mirror

RULES = (
    "Give `trident.toml` a top-level `house_rules` list, above its first table, of at most ten conventions that this "
    "code already follows, such as where tests go, how errors are handled and which way imports run. Each is one "
    "sentence that a reviewer can hold a diff to, and names a file that shows it. Leave out what a check enforces, "
    "and what `AGENTS.md` or `CLAUDE.md` already says. Keep any rules that the file has."
)


def can_add_file(job: Onboarding) -> bool:
    """While the confirmed settings are in effect, and the repository's file does not hold them."""
    if not job.confirmed or job.file_run_id:
        return False
    with suppress(ValidationError):  # A run says what is wrong with the file.
        file = Policy.at(job.project.mirror, job.project.tip)
        return in_effect(job.project.settings, file) == job.confirmed.proven.settings != commands_of(file)
    return False


def add_file(actor: User, project: Project) -> Run:
    """Asked again, it returns the same run."""
    require_admin(actor)
    job = latest_onboarding(project)
    if job and job.file_run:
        return job.file_run
    if not (job and job.confirmed and can_add_file(job)):
        raise Conflict(f"This needs confirmed settings that are still in effect, and not yet in {POLICY_FILE}.")
    has_file = bool(project.mirror.resolve(f"{project.tip}:{POLICY_FILE}"))
    contract = contract_for(Recipe(job.confirmed.proven.settings, {}), job.head, has_file=has_file)
    with transaction.atomic():
        run = start_run(actor, project, contract, source=contract.as_text(), key=f"onboarding {job.pk}")
        with change(job, "offered", actor=actor.username, file_run=run, handover=Onboarding.Handover.WAITING):
            return run


def contract_for(recipe: Recipe, commit: str, *, has_file: bool) -> Contract:
    return Contract(
        title=f"{'Update' if has_file else 'Add'} {POLICY_FILE}, with commands and house rules",
        spec=f"The repository says in `{POLICY_FILE}`, at its root, how it is set up and checked, and which "
        "conventions a change must follow.",
        current=f"The commands that were green at {commit[:12]} are kept only in Trident's settings.",
        gaps=(
            Gap(id="G1", text="The repository does not hold those commands."),
            Gap(id="G2", text="Its conventions have not been drawn from the code for reviewers."),
        ),
        fixes=(
            Item(
                id="F1",
                text=f"Write the TOML under BACKGROUND to `{POLICY_FILE}`, with every value exactly as it is there, in "
                f"place of any of {', '.join(NOTHING)} that the file has. It changes no behaviour, and needs no test.",
                gaps=("G1",),
            ),
            Item(id="F2", text=f"{RULES} This needs no test either.", gaps=("G2",)),
        ),
        out_of_scope=(Item(id="O1", text="Every other file, also where the code breaks a rule."),),
        background=f"````toml\n{recipe.toml}````",
    )


@prepared
def _merged() -> QuerySet[Onboarding]:
    merged = Onboarding.objects.filter(handover=Onboarding.Handover.WAITING, file_run__state=Job.State.FINISHED)
    return merged.select_related("project", "file_run", "confirmed")


def sweep() -> None:
    for job in _merged():
        with suppress(Stale):
            _hand_over(job)


def _hand_over(job: Onboarding) -> None:
    assert job.confirmed is not None
    assert job.file_run is not None
    green = job.confirmed.proven.settings
    if _commands_at(job.project.mirror, job.file_run.merge_commit) != green:
        with change(job, "kept", handover=Onboarding.Handover.DIFFERS):
            pass
    elif not _has_older_runs(job.project, job.file_run):
        with change(job, "handed_over", handover=Onboarding.Handover.DONE):
            _step_aside(job.project_id, green)


@lru_cache(maxsize=64)
def _commands_at(mirror: Mirror, commit: str) -> dict[str, object] | None:
    with suppress(ValidationError, GitError):
        return commands_of(Policy.at(mirror, commit))
    return None


def _has_older_runs(project: Project, merged: Run) -> bool:
    """A run that began before the file was there may have its commands only from the project's settings."""
    runs = Run.objects.filter(project=project, created__lte=merged.changed).exclude(state=Job.State.FINISHED)
    file = _commands_at(project.mirror, merged.merge_commit)
    return any(commands_of(Policy.model_validate(body)) != file for body in runs.values_list("policy_body", flat=True))


def _step_aside(project_id: int, green: dict[str, object]) -> None:
    """What an admin has chosen since then stays."""
    project = Project.objects.select_for_update().get(pk=project_id)
    chosen = commands_of(project.settings)
    same = {key for key in NOTHING if chosen.get(key) == green.get(key)}
    project.chosen = {key: value for key, value in project.chosen.items() if key not in same}
    project.save(update_fields=["chosen"])
