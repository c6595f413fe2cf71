"""Starting a run."""

from django.core.exceptions import ValidationError
from django.db import transaction

from trident.accounts.models import User
from trident.errors import Conflict
from trident.jobs.state import announce
from trident.pipeline.contract import Contract
from trident.pipeline.models import ContractVersion, Run, Submission
from trident.pipeline.table import Step
from trident.projects.crew import Crew
from trident.projects.models import Project, Role

MAX_KEY = 255


def start_run(actor: User, project: Project, contract: Contract, *, source: str, key: str = "") -> Run:
    """Given the same `key` again, returns the run that the first call started."""
    project.require(actor, Role.AUTHOR)
    if len(key) > MAX_KEY or not key.isprintable():
        raise ValidationError(f"An idempotency key is at most {MAX_KEY} printable characters.")
    body = contract.model_dump(mode="json")
    with transaction.atomic():
        if key and (earlier := Run.objects.filter(submission__project=project, submission__key=key).first()):
            if earlier.contracts.get(number=1).body != body:
                raise Conflict(f"This idempotency key started run {earlier.pk}, from another brief.")
            return earlier
        Crew.of(project.settings)
        run = Run.objects.create(project=project, kind="run", title=contract.title, author_id=actor.pk, step=Step.PLAN)
        run.version = ContractVersion.objects.create(run=run, body=body, source=source)
        run.save(update_fields=["version"])
        if key:
            Submission.objects.create(project=project, key=key, run=run)
        announce(run.pk, "submitted", actor=actor.username)
    return run
