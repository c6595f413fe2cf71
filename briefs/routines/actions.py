"""What people do with routines and their proposals. Routines spend money unasked, so only admins change them."""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.editor.submitting import submit
from briefs.library.actions import set_archived
from briefs.routines import slots
from briefs.routines.lookup import proposal_for, routine_of, routines_of
from briefs.routines.models import Proposal, Routine, RoutineJob
from briefs.routines.schedule import next_slot
from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.agents.text import as_typed
from trident.audit.log import differences, record
from trident.errors import Conflict, TooLarge
from trident.jobs.actions import stop
from trident.projects.limits import Limits
from trident.projects.models import Project, Role

MAX_PROMPT, MAX_OPEN, MAX_ROUTINES = 20_000, 20, 50
SETTINGS = ("enabled", "schedule", "zone", "budget", "max_open", "prompt")

_NAME = re.compile(r"\w[\w.-]{0,59}")


@transaction.atomic
def add_routine(actor: User, project: Project, name: str, **settings: Any) -> Routine:
    require_admin(actor)
    if not _NAME.fullmatch(name):
        raise ValidationError({"name": "A name has up to 60 letters, digits, dots, hyphens and underscores."})
    names = [each.name.casefold() for each in routines_of(project)]
    if name.casefold() in names:
        raise ValidationError({"name": f"{project.name} already has a routine “{name}”. Choose another name."})
    if len(names) >= MAX_ROUTINES:
        raise ValidationError(f"A project has at most {MAX_ROUTINES} routines.")
    routine = Routine(project=project, name=name, kind=Routine.Kind.OWN)
    _apply(routine, **settings)
    record(actor, "routine.added", name, project, **_settings_of(routine))
    return routine


@transaction.atomic
def change_routine(actor: User, project: Project, name: str, **settings: Any) -> Routine:
    """What is not given stays. A job that is under way goes on, also when the routine is turned off."""
    require_admin(actor)
    routine = routine_of(project, name)
    before = _settings_of(routine)
    _apply(routine, **settings)
    if changes := differences(before, _settings_of(routine)):
        record(actor, "routine.changed", name, project, **changes)
    return routine


@transaction.atomic
def remove_routine(actor: User, project: Project, name: str) -> None:
    """Its briefs stay, and what was declined is still not proposed again."""
    require_admin(actor)
    routine = routine_of(project, name)
    if routine.kind != Routine.Kind.OWN:
        raise Conflict("A built-in routine can be turned off, but not deleted.")
    stop_routine(actor, project, name)
    routine.delete()
    record(actor, "routine.removed", name, project)


@transaction.atomic
def run_routine(actor: User, project: Project, name: str) -> RoutineJob:
    """Outside its schedule. While a job is under way, returns that one. Only an admin runs a routine that is off."""
    project.require(actor, Role.MAINTAINER)
    routine = routine_of(project, name)
    if not routine.enabled:
        require_admin(actor)
    routine.save()
    if job := slots.start(routine, actor=actor):
        record(actor, "routine.started", name, project)
    return job or routine.jobs.get(outcome=RoutineJob.Outcome.UNDER_WAY)


@transaction.atomic
def stop_routine(actor: User, project: Project, name: str) -> None:
    """Ends the job that is under way, if there is one."""
    project.require(actor, Role.MAINTAINER)
    routine = routine_of(project, name)
    if routine.pk and (job := routine.jobs.filter(outcome=RoutineJob.Outcome.UNDER_WAY).first()):
        stop(actor, job)


def start_proposal(actor: User, proposal: Proposal) -> Proposal:
    """As submitting its brief in the editor does."""
    if proposal.brief.run_id is None:
        submit(actor, proposal.brief, may_change_course=False)
    return proposal_for(actor, proposal.pk, Role.AUTHOR)


@transaction.atomic
def decline_proposal(actor: User, proposal: Proposal) -> Proposal:
    proposal = proposal_for(actor, proposal.pk, Role.AUTHOR)
    if proposal.state in (Proposal.STARTED, Proposal.MERGED):
        raise Conflict(f"It has been started, as run {proposal.brief.run_id}.")
    if proposal.state == Proposal.WAITING:
        set_archived(actor, proposal.brief, True)
        record(actor, "proposal.declined", f"B-{proposal.brief_id}", proposal.project)
    return proposal_for(actor, proposal.pk)


def _settings_of(routine: Routine) -> dict[str, object]:
    return {name: getattr(routine, name) for name in SETTINGS}


def _apply(
    routine: Routine,
    *,
    enabled: bool | None = None,
    schedule: str | None = None,
    zone: str | None = None,
    budget: Limits | None = None,
    max_open: int | None = None,
    prompt: str | None = None,
) -> None:
    timing = (routine.schedule, routine.zone)
    routine.schedule = routine.schedule if schedule is None else " ".join(schedule.split())
    routine.zone = routine.zone if zone is None else zone.strip()
    routine.budget = routine.budget if budget is None else budget.amounts
    routine.max_open = routine.max_open if max_open is None else max_open
    routine.prompt = routine.prompt if prompt is None else as_typed(prompt).strip()
    _validate(routine)
    due = next_slot(routine.schedule, routine.zone)
    if not (routine.enabled if enabled is None else enabled):
        routine.due = None
    elif not routine.enabled or timing != (routine.schedule, routine.zone):
        routine.due = due
    routine.save()


def _validate(routine: Routine) -> None:
    if len(routine.prompt) > MAX_PROMPT:
        raise TooLarge({"prompt": f"A prompt holds at most {MAX_PROMPT:,} characters."})
    for field, is_wrong, problem in (
        ("schedule", len(routine.schedule) > 200, "A schedule holds at most 200 characters."),
        ("budget", not routine.budget, "A routine needs a limit in dollars, tokens or time."),
        ("max_open", not 1 <= routine.max_open <= MAX_OPEN, f"Allow from 1 to {MAX_OPEN} open proposals."),
        ("prompt", routine.kind == Routine.Kind.OWN and not routine.prompt, "Say what the agent should look for."),
        ("prompt", bool(routine.prompt) and not routine.calls_a_model, "This routine calls no agent."),
    ):
        if is_wrong:
            raise ValidationError({field: problem})
