"""What makes an issue be read again when nothing has happened on GitHub."""

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce

from briefs.issues.models import Issue, IssueIntake
from trident.github.client import Client
from trident.github.intake.labels import make_labels
from trident.github.models import Repository, Reread
from trident.github.sync import reread
from trident.jobs.models import Job
from trident.jobs.orders import digest
from trident.pipeline.table import AFTER_THE_PLAN


def follow_jobs() -> None:
    """Called every second. Of all the changes to a triage or a run, only those that show on the issue cost a read."""
    epochs = Coalesce("triage__epoch", 0) + Coalesce("run__epoch", 0)
    changed = Issue.objects.annotate(now=epochs).exclude(epochs=F("now"))
    for issue in changed.select_related("repository", "triage", "run"):
        phase = digest(_phase(issue.triage), _phase(issue.run))
        with transaction.atomic():
            if phase != issue.phase:
                reread(issue.repository, Reread.Kind.ISSUE, issue.number)
            same_jobs = Issue.objects.filter(pk=issue.pk, triage=issue.triage, run=issue.run)
            same_jobs.update(epochs=issue.now, phase=phase)


def _phase(job: Job | None) -> object:
    if job is None:
        return None
    if job.step in AFTER_THE_PLAN:
        return job.pk, job.state
    return job.pk, job.state, job.turn, job.decisions.values_list("pk", "state").last()


def waiting_for_budget(repository: Repository) -> list[tuple[str, int]]:
    waiting = repository.issues.filter(state=Issue.State.WAITING)
    return [(Reread.Kind.ISSUE, number) for number in IssueIntake.next_in_line(repository, waiting)]


def prepare_labels(client: Client, _: str) -> None:
    make_labels(client, IssueIntake.of(client.repository))
