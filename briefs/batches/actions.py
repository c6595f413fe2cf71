"""Starting, stopping and resuming a batch."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.actions import create_brief, mark_submitted, runs_named, submit_brief
from briefs.batches.entries import Entry, order_of, require_valid
from briefs.batches.preflight import READY
from briefs.models import Brief
from trident.accounts.models import User, digest
from trident.agents.text import storable
from trident.budgets.actions import open_budget
from trident.errors import Conflict
from trident.jobs.actions import resume, stop
from trident.jobs.models import Job
from trident.jobs.obstacles import clear
from trident.jobs.state import announce
from trident.pipeline.contract import MAX_TITLE
from trident.pipeline.models import Batch, Run
from trident.pipeline.ordering.batches import hold, pause_key
from trident.pipeline.ordering.chains import in_order, rank
from trident.pipeline.ordering.dependencies import depend
from trident.projects.limits import Limits
from trident.projects.lookup import row_for
from trident.projects.models import Project, Role


def batch_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Batch:
    return row_for(actor, Batch.objects.visible_to(actor).select_related("project"), pk, role)


def start_batch(
    actor: User, project: Project, entries: Sequence[Entry], *, title: str, limits: Limits, key: str = ""
) -> Batch:
    """All of its runs start, or none. Given the same `key` again, returns the batch that the first call started."""
    project.require(actor, Role.AUTHOR)
    if len(title := " ".join(storable(title).split())) > MAX_TITLE:
        raise ValidationError({"title": f"A title holds at most {MAX_TITLE} characters."})
    require_valid(entries)
    graph = order_of(entries)
    first, more = entries[0].contract.title, len(entries) - 1
    title = title or (f"{first}, and {more} more" if more else first)
    key = key and digest(repr((project.pk, key)))
    request = digest(repr((title, limits, [(entry.text, entry.after) for entry in entries])))
    with transaction.atomic():
        if key and (earlier := Batch.objects.filter(key=key).first()):
            if earlier.request != request:
                raise Conflict(f"This request has already started batch {earlier.pk}, with other briefs.")
            return earlier
        facts = {"kind": Batch.KIND, "step": READY, "title": title, "key": key or None, "request": request}
        budget = open_budget(project, title, limits)
        batch = Batch.objects.create(project=project, author_id=actor.pk, budget=budget, **facts)
        runs = [_start(actor, batch, entry) for entry in entries]
        for place in in_order(graph):
            outside = runs_named(actor, project, [each for each in entries[place].after if isinstance(each, int)])
            if after := [*outside, *(runs[earlier] for earlier in graph[place])]:
                depend(actor, runs[place], after)
        rank(project.pk)
        announce(batch.pk, "submitted", actor=actor.username)
    return batch


@transaction.atomic
def stop_batch(actor: User, batch: Batch) -> None:
    """A merge that is being written goes through."""
    batch.project.require(actor, Role.MAINTAINER)
    for job in _jobs_of(batch, Job.State.ACTIVE):
        if not job.committing:
            stop(actor, job)
    clear(pause_key(batch))


@transaction.atomic
def resume_batch(actor: User, batch: Batch) -> None:
    batch.project.require(actor, Role.MAINTAINER)
    for job in _jobs_of(batch, Job.State.STOPPED):
        resume(actor, job)


def _jobs_of(batch: Batch, state: Job.State) -> list[Job]:
    return list(Job.objects.filter(pk__in=[batch.pk, *batch.runs.values_list("pk", flat=True)], state=state))


def _start(actor: User, batch: Batch, entry: Entry) -> Run:
    brief = entry.brief or create_brief(actor, batch.project, entry.text)
    stored = Brief.objects.select_for_update().get(pk=brief.pk)
    if stored.run_id or stored.archived:
        why = "is archived" if stored.archived else f"has started already, as run {stored.run_id}"
        raise ValidationError(f"B-{brief.pk}, “{brief.title}”, {why}.")
    if (stored.version, stored.project_id) != (brief.version, batch.project_id):
        raise ValidationError(f"Someone changed B-{brief.pk}, “{brief.title}”, just now. Read it, then try again.")
    run = submit_brief(actor, brief, entry.contract)
    mark_submitted(brief)
    Run.objects.filter(pk=run.pk).update(batch=batch, budget=batch.budget)
    hold(run, batch)
    return run
