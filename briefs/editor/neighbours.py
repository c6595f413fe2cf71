"""The project's other open briefs, read once for each of their versions."""

from datetime import datetime
from functools import lru_cache

from briefs.block import check
from briefs.models import Brief
from trident.jobs.models import Job
from trident.pipeline.contract import Contract
from trident.projects.models import Project

MAX_COMPARED = 200


def open_briefs(project: Project, besides: int | None = None) -> list[tuple[int, Contract]]:
    briefs = project.briefs.filter(archived=False).exclude(run__state__in=[Job.State.FINISHED, Job.State.STOPPED])
    latest = briefs.order_by("-changed").values_list("pk", "changed")[:MAX_COMPARED]
    return [(pk, work) for pk, changed in latest if pk != besides and (work := _work(pk, changed))]


@lru_cache(maxsize=5 * MAX_COMPARED)
def _work(pk: int, changed: datetime) -> Contract | None:
    """Without the prose, which is not compared and may be long."""
    briefs = check(Brief.objects.filter(pk=pk).values_list("text", flat=True).first() or "").briefs
    return briefs[0].model_copy(update={"spec": "", "current": "", "background": ""}) if briefs else None
