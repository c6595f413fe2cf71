"""The target branch, for a job that has no branch of its own."""

from trident.jobs.models import Job
from trident.jobs.waiting import Stuck
from trident.projects.actions import note_tip


def look(job: Job) -> str:
    """The target branch's tip as it is now."""
    base = job.project.base
    if not (tip := job.project.remote.tips(base).get(base)):
        raise Stuck("target", f"The target branch {base} is gone. Put it back, or name its successor in the settings.")
    note_tip(job.project, tip)
    return tip
