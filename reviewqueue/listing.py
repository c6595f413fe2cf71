"""Runs with all that their rows show, in a fixed number of queries."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet, prefetch_related_objects
from django.http import Http404

from trident.accounts.models import User
from trident.database.statements import prepared
from trident.jobs.models import Attempt, Decision
from trident.pipeline.models import Run


def scripted(job: str) -> Exists:
    return Exists(Attempt.objects.filter(job=OuterRef(job), agent__scripted=True))


def _listed(runs: QuerySet[Run]) -> QuerySet[Run]:
    """What `described` takes."""
    return runs.select_related("project").annotate(scripted=scripted("pk"))


def runs_seen_by(actor: User) -> QuerySet[Run]:
    return _listed(Run.objects.visible_to(actor))


def described(found: Iterable[Run]) -> list[Run]:
    """Each with its `pending` decisions, its holds, and the attempts that are `at_work`."""
    runs = {run.pk: run for run in found}
    related: dict[str, Iterable[Decision | Attempt]] = {"pending": _pending([*runs]), "at_work": _at_work([*runs])}
    for name, rows in related.items():
        for run in runs.values():
            setattr(run, name, [])
        for row in rows:
            getattr(runs[row.job_id or 0], name).append(row)
    prefetch_related_objects(list(runs.values()), "holds")
    return list(runs.values())


def described_run(actor: User, pk: int) -> Run:
    for run in described(_seen(actor, pk)):
        return run
    raise Http404(f"There is no run {pk}.")


@prepared
def runs_numbered(pks: list[int]) -> QuerySet[Run]:
    """The newest first."""
    return _listed(Run.objects.filter(pk__in=pks)).order_by("-pk")


@prepared
def _seen(actor: User, pk: int) -> QuerySet[Run]:
    return runs_seen_by(actor).select_related("version", "brief").filter(id=pk)


@prepared
def _pending(runs: list[int]) -> QuerySet[Decision]:
    return Decision.objects.filter(job__in=runs, state__in=Decision.PENDING).defer("subject")


@prepared
def _at_work(runs: list[int]) -> QuerySet[Attempt]:
    return Attempt.objects.filter(job__in=runs, state=Attempt.State.RUNNING).only("job", "name", "role")
