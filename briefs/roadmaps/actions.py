"""Making a roadmap, asking for its milestones, and deleting it."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.editor.repository import look_again
from briefs.roadmaps.milestones import drop_milestone
from briefs.roadmaps.models import Planning, Roadmap
from briefs.roadmaps.spec import from_file, from_text
from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.agents.text import as_typed, storable
from trident.audit.log import record
from trident.budgets.actions import open_budget
from trident.errors import Conflict, TooLarge
from trident.jobs.actions import MAX_MESSAGE
from trident.jobs.models import Job
from trident.jobs.state import announce, change
from trident.jobs.waiting import start_afresh, withdraw
from trident.pipeline.contract import MAX_TITLE
from trident.projects.actions import add_project
from trident.projects.crew import Crew, require_agents
from trident.projects.limits import Limits
from trident.projects.models import Project, Role
from trident.projects.settings import Settings
from trident.remotes.beginning import begin
from trident.remotes.remote import RemoteError
from trident.remotes.source import normal_source
from trident.vcs.mirror import Mirror

Step = Planning.Step


def create_roadmap(
    actor: User,
    project: Project,
    *,
    path: str = "",
    text: str = "",
    idea: str = "",
    from_code: bool = False,
    title: str = "",
    limits: Limits | None = None,
) -> Roadmap:
    """From a file, a pasted text, an interview about an idea, or a document that an agent drafts from the code."""
    project.require(actor, Role.AUTHOR)
    idea, title = _said(idea, "idea"), " ".join(storable(title).split())
    if sum(map(bool, (path.strip(), text.strip(), idea, from_code))) != 1:
        raise ValidationError("Give one of: the spec's path, its text, an idea, or that it is drafted from the code.")
    if len(title) > MAX_TITLE:
        raise ValidationError({"title": f"A title holds at most {MAX_TITLE} characters."})
    Crew.of(project.settings)
    if path.strip():
        look_again(actor, project)
        path, text = from_file(project, path).path, ""
    else:
        path, text = "", text.strip() and from_text(text).text
    title = title or path[-MAX_TITLE:] or f"{'Roadmap' if text else 'Design'} of {project.name}"
    facts, limits = {"title": title, "path": path, "text": text}, limits or Limits()
    with transaction.atomic():
        if same := _same_under_way(actor, project, facts, idea, limits):
            return same
        budget = open_budget(project, title, limits)
        roadmap = Roadmap.objects.create(project=project, author_id=actor.pk, budget=budget, **facts)
        _plan(actor, roadmap, Step.INTERVIEW if idea else Step.DOCUMENT if from_code else Step.LOOK, idea)
    return roadmap


@transaction.atomic
def replan(actor: User, roadmap: Roadmap, note: str = "") -> Planning:
    """Where a cancelled job left the roadmap with no spec, that job goes on."""
    roadmap.project.require(actor, Role.AUTHOR)
    note, last = _said(note, "note"), roadmap.planning
    if last and last.state == Job.State.ACTIVE:
        if note not in ("", last.request):
            raise Conflict("An agent is at work on this roadmap already. Wait for it, or cancel that.")
        return last
    roadmap.refresh_from_db()
    if last and not (roadmap.path or roadmap.text):
        with change(last, "resumed", actor=actor.username, state=Job.State.ACTIVE, faults=0):
            start_afresh(last)
        return last
    Crew.of(roadmap.project.settings)
    return _plan(actor, roadmap, Step.LOOK, note)


@transaction.atomic
def cancel_planning(actor: User, roadmap: Roadmap) -> None:
    """A roadmap is the project's, so any author may."""
    roadmap.project.require(actor, Role.AUTHOR)
    if (job := roadmap.planning) and job.state == Job.State.ACTIVE:
        with change(job, "stopped", actor=actor.username, state=Job.State.STOPPED):
            withdraw(job)


@transaction.atomic
def delete_roadmap(actor: User, roadmap: Roadmap) -> None:
    """Ends its planning and drops its unfinished milestones. Its runs and their receipts stay."""
    roadmap.project.require(actor, Role.AUTHOR)
    cancel_planning(actor, roadmap)
    for milestone in roadmap.read_milestones():
        if not milestone.accepted:
            drop_milestone(actor, roadmap, milestone.number)
    Roadmap.objects.filter(pk=roadmap.pk).update(deleted=True)
    record(actor, "roadmap.removed", f"Roadmap {roadmap.pk}: {roadmap.title}", roadmap.project)


def found_project(
    actor: User,
    *,
    name: str,
    source: str,
    idea: str,
    base: str = "",
    settings: Mapping[str, object] | None = None,
    limits: Limits | None = None,
) -> Roadmap:
    """Adds a project and begins its interview. A repository with no commit first gets one that holds no file, since a
    run needs a branch to aim at. All that could refuse the project is asked before that."""
    require_admin(actor)
    if not _said(idea, "idea"):
        raise ValidationError({"idea": "Say in a few sentences what the project is for."})
    chosen = Settings.parse({key: value for key, value in (settings or {}).items() if value is not None})
    require_agents(chosen)
    Crew.of(chosen)
    project = Project(name=name.strip(), chosen=chosen.model_dump(exclude_unset=True, exclude_none=True))
    project.full_clean(exclude=["source", "base"])
    try:
        base = begin(normal_source(source), base.strip(), Mirror(project.mirror.path, project.mirror.committer))
    except RemoteError as error:
        raise ValidationError({"source": str(error)}) from None
    project = add_project(actor, name=name, source=source, base=base, settings=settings)
    return create_roadmap(actor, project, idea=idea, limits=limits)


def _same_under_way(actor: User, project: Project, facts: dict[str, str], idea: str, limits: Limits) -> Roadmap | None:
    """So that a request which is sent twice pays for one planner."""
    asked = {"plannings__state": Job.State.ACTIVE, "plannings__request": idea}
    same = project.roadmaps.filter(author=actor.pk, milestones=None, **facts, **asked).select_related("budget")
    return next((each for each in same if (each.budget.limits if each.budget else {}) == limits.amounts), None)


def _plan(actor: User, roadmap: Roadmap, step: str, request: str) -> Planning:
    facts = {"kind": Planning.KIND, "step": step, "title": roadmap.title, "budget_id": roadmap.budget_id}
    job = Planning.objects.create(
        project=roadmap.project, author_id=actor.pk, roadmap=roadmap, request=request, **facts
    )
    announce(job.pk, "submitted", actor=actor.username)
    return job


def _said(words: str, field: str) -> str:
    if len(words := as_typed(words).strip()) > MAX_MESSAGE:
        raise TooLarge({field: f"That is over the limit of {MAX_MESSAGE:,} characters."})
    return words
