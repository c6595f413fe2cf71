"""Who gets a free place on this host: the project with the least at work, then the longest chain, then the oldest."""

import socket
from collections import Counter
from typing import NamedTuple

from django.conf import settings

from trident.jobs import disk
from trident.jobs.models import Attempt, Hold, Job

HOST = socket.gethostname()


class Entrant(NamedTuple):
    job: int
    project: int
    chain: int
    # Its project's `max_parallel`, which binds only runs.
    limit: int | None

    @classmethod
    def of(cls, job: Job) -> "Entrant":
        return cls(
            job.pk, job.project_id, job.chain, job.project.settings.max_parallel if job.kind == Job.RUN else None
        )


class Line:
    def __init__(self) -> None:
        running = Attempt.objects.filter(state=Attempt.State.RUNNING)
        at_work = set(running.values_list("job", "host", "job__project", "job__kind"))
        self.at_work = {job for job, *_ in at_work}
        self.runs = Counter(project for _, _, project, kind in at_work if kind == Job.RUN)
        self.here = Counter(project for _, host, project, _ in at_work if host == HOST)

    def why_not(self, job: Job) -> str:
        """Why the job cannot start a process now, if it cannot."""
        entrant = Entrant.of(job)
        if job.pk in self.at_work:
            return ""
        if disk.is_low():
            least = settings.TRIDENT_MIN_FREE_MB
            return f"Waiting for room on the disk: under {least} MB is free (TRIDENT_MIN_FREE_MB)."
        if job.pk in self.admitted(entrant):
            return ""
        if self._is_full_for(entrant):
            return f"Waiting for a free place: {job.project.name} works on {entrant.limit} at a time (max_parallel)."
        limit = settings.TRIDENT_MAX_PARALLEL
        return f"Waiting for a free place: this host works on {limit} at a time (TRIDENT_MAX_PARALLEL)."

    def admitted(self, *newcomers: Entrant) -> list[int]:
        """Gives out the free places, among those who wait and the newcomers."""
        held = Job.objects.filter(holds__kind=Hold.Kind.CAPACITY).select_related("project")
        waiting = {each for each in (*map(Entrant.of, held), *newcomers) if each.job not in self.at_work}
        admitted: list[int] = []
        while self.here.total() < settings.TRIDENT_MAX_PARALLEL:
            able = (each for each in waiting if not self._is_full_for(each))
            first = min(able, key=lambda each: (self.here[each.project], -each.chain, each.job), default=None)
            if first is None:
                break
            waiting = {each for each in waiting if each.job != first.job}
            admitted.append(first.job)
            self.here[first.project] += 1
            self.runs[first.project] += first.limit is not None
        return admitted

    def _is_full_for(self, entrant: Entrant) -> bool:
        return entrant.limit is not None and self.runs[entrant.project] >= entrant.limit
