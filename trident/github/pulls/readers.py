"""Which runs a piece of news from GitHub concerns. See trident.github.sync."""

from django.db.models import QuerySet

from trident.github.client import Client
from trident.github.models import Repository, Reread
from trident.jobs.models import Job
from trident.pipeline.delivery.following import follow
from trident.pipeline.models import Run
from trident.pipeline.ordering.places import fill_places, holding_places


def pull(client: Client, number: str) -> None:
    _follow(_runs(client).filter(pull__number=int(number)))


def commit(client: Client, commit: str) -> None:
    """The merge queue's commits are known to no run."""
    runs = holding_places(client.repository.project)
    _follow(runs.filter(pull__head=commit) | runs.filter(pull__queued=True))


def branch(client: Client, name: str) -> None:
    runs = _runs(client)
    _follow(runs.filter(pull__queued=True) if name.startswith("gh-readonly-queue/") else runs.filter(branch=name))


def watched(repository: Repository) -> list[tuple[str, str]]:
    """By branch, since one that is being opened has no number yet. One stopped after its merge has yet to be ended."""
    project = repository.project
    fill_places(project)  # An admin may have raised the cap.
    runs = holding_places(project) | Run.objects.filter(project=project, state=Job.State.STOPPED, merge_commit__gt="")
    return [(Reread.Kind.BRANCH, name) for name in runs.values_list("branch", flat=True)]


def _runs(client: Client) -> QuerySet[Run]:
    return Run.objects.filter(project=client.repository.project_id).exclude(state=Job.State.FINISHED)


def _follow(runs: QuerySet[Run]) -> None:
    for run_id in runs.values_list("pk", flat=True):
        follow(run_id)
