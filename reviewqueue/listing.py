"""Runs with all that their rows show, in a fixed number of queries."""

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from trident.accounts.models import User
from trident.jobs.models import Attempt, Decision
from trident.pipeline.models import Run


def scripted(job: str) -> Exists:
    return Exists(Attempt.objects.filter(job=OuterRef(job), agent__scripted=True))


def runs_seen_by(actor: User) -> QuerySet[Run]:
    return described(Run.objects.visible_to(actor))


def described(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Each with `scripted`, its `pending` decisions, its holds, and the attempts that are `at_work`."""
    pending = Decision.objects.filter(state__in=Decision.PENDING).defer("subject")
    at_work = Attempt.objects.filter(state=Attempt.State.RUNNING).only("job", "name", "role")
    runs = runs.select_related("project").annotate(scripted=scripted("pk"))
    return runs.prefetch_related(
        "holds", Prefetch("decisions", pending, "pending"), Prefetch("attempts", at_work, "at_work")
    )
