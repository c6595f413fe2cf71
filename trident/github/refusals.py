"""Work that GitHub has refused goes on by itself when Trident's access changes."""

from collections.abc import Iterable

from django.db import transaction

from trident.jobs.models import Decision, Job
from trident.jobs.state import change
from trident.jobs.waiting import withdraw


@transaction.atomic
def try_again(projects: Iterable[int]) -> None:
    """A refusal that still has its cause opens a new card."""
    cards = Decision.objects.filter(project__in=projects, state=Decision.State.OPEN, subject__cause="refused")
    for job in Job.objects.select_for_update().filter(pk__in=cards.values("job")):
        with change(job, "released", faults=0):
            withdraw(job)
