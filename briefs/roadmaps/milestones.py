"""Adding, editing and dropping milestones by hand."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import pydantic
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from briefs.batches.entries import MAX_BRIEFS
from briefs.models import Brief
from briefs.roadmaps.models import Milestone, Piece, Roadmap
from briefs.roadmaps.results import MAX_GOAL, MAX_MILESTONES, Checks
from briefs.roadmaps.spec import MAX_SECTIONS, spec_of
from trident.accounts.models import User
from trident.agents.block import Words
from trident.agents.text import storable
from trident.api.route import Id
from trident.audit.log import record
from trident.errors import Conflict
from trident.jobs.models import Job
from trident.jobs.state import change
from trident.jobs.waiting import withdraw
from trident.pipeline.contract import MAX_TITLE
from trident.pipeline.ordering.chains import cycle_in
from trident.projects.models import Project, Role


class PlacedBrief(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Id
    after: Annotated[list[Id], Field(max_length=MAX_BRIEFS)] = []


class MilestoneEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Annotated[Words, StringConstraints(max_length=MAX_TITLE)]
    goal: Annotated[str, StringConstraints(max_length=MAX_GOAL, strip_whitespace=True)] = ""
    checks: Checks
    sections: Annotated[list[str], Field(max_length=MAX_SECTIONS, description="The keys of the sections.")] = []
    after: Annotated[list[Id], Field(max_length=MAX_MILESTONES, description="The numbers of milestones.")] = []
    drafts: Annotated[list[PlacedBrief], Field(max_length=MAX_BRIEFS, description="Its briefs that have no run.")] = []
    seen: str | None = Field(default=None, description="The milestone's `seen`, so that no other edit is overwritten.")

    @classmethod
    def parse(cls, data: Mapping[str, object]) -> "MilestoneEdit":
        """Raises Django's ValidationError, keyed by field."""
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            problems = {str(each["loc"][0]): each["msg"].removeprefix("Value error, ") for each in error.errors()}
            raise ValidationError({name: f"{said[0].upper()}{said[1:]}." for name, said in problems.items()}) from None


def save_milestone(actor: User, roadmap: Roadmap, edit: MilestoneEdit, number: int | None = None) -> Milestone:
    """With no `number` it adds one. A started milestone that is changed has to be started again."""
    roadmap.project.require(actor, Role.AUTHOR)
    spec = spec_of(roadmap)
    if unknown := set(edit.sections) - {each.key for each in spec.sections}:
        raise ValidationError({"sections": f"The spec has no section “{min(unknown)[:200]}”."})
    with transaction.atomic():
        present = {each.number: each for each in roadmap.read_milestones()}
        milestone = _unfinished(present, number) if number else new_milestone(roadmap)
        if number and edit.seen not in (None, milestone.fingerprint):
            raise Conflict(f"{milestone.name} has changed since you read it. Read it again, then edit.")
        before = milestone.fingerprint if number else ""
        milestone.title, milestone.goal = " ".join(storable(edit.title).split()), storable(edit.goal)
        milestone.checks, milestone.after = [each.model_dump() for each in edit.checks], sorted(set(edit.after))
        chosen = spec.claim(each for each in spec.sections if each.key in edit.sections)
        # Only a replan says that its briefs fit words that have changed.
        carried = spec.carried(milestone.sections)
        milestone.sections = {key: carried.get(key, words) for key, words in chosen.items()}
        _require_order(present | {milestone.number: milestone})
        milestone.save()
        _place(milestone, edit.drafts)
        milestone = roadmap.milestones.get(pk=milestone.pk)
        if milestone.fingerprint != before:
            call_off(actor, milestone)
            record(actor, "milestone.saved", described(milestone), roadmap.project, checks=milestone.checks)
    return milestone


@transaction.atomic
def drop_milestone(actor: User, roadmap: Roadmap, number: int) -> None:
    roadmap.project.require(actor, Role.AUTHOR)
    milestone = _unfinished({each.number: each for each in roadmap.read_milestones()}, number)
    if not milestone.is_open:
        raise Conflict(f"{milestone.name} has runs under way. Stop them first.")
    drop(actor, milestone)


def drop(actor: User, milestone: Milestone) -> None:
    """Whatever came after it still waits for what it waited for, and so has to be started again."""
    call_off(actor, milestone)
    shelve_unmerged(milestone)
    milestone.refresh_from_db(fields=["after"])
    Milestone.objects.filter(pk=milestone.pk).update(dropped=True)
    for other in milestone.roadmap.read_milestones():
        if milestone.number in other.after and not other.accepted:
            if other.is_open:
                call_off(actor, other)
            other.after = sorted({*other.after, *milestone.after} - {milestone.number})
            other.save(update_fields=["after"])
    record(actor, "milestone.dropped", described(milestone), milestone.roadmap.project)


def new_milestone(roadmap: Roadmap) -> Milestone:
    """Not yet saved. A dropped one's number is never used again."""
    return Milestone(roadmap=roadmap, number=roadmap.milestones.aggregate(last=Max("number", default=0))["last"] + 1)


def free_drafts(project: Project, besides: Milestone | None = None) -> QuerySet[Brief]:
    """Those that no other milestone of the project holds."""
    taken = Piece.objects.filter(milestone__dropped=False, milestone__roadmap__project=project)
    taken = taken.exclude(milestone=besides) if besides else taken
    return project.briefs.filter(run=None, archived=False).exclude(pk__in=taken.values("brief"))


def shelve_unmerged(milestone: Milestone) -> None:
    """The briefs stay in the library's archive, with any edits."""
    for piece in milestone.work:
        if not piece.is_merged:
            piece.brief.archived = True
            piece.brief.save(update_fields=["archived"])


def call_off(actor: User, milestone: Milestone) -> None:
    """Its job was started for what the milestone said then. Runs that have begun go on."""
    if job := Job.objects.filter(pk=milestone.job_id or 0).exclude(state=Job.State.FINISHED).first():
        milestone.roadmap.project.require(actor, Role.MAINTAINER)
        with change(job, "called_off", actor=actor.username, state=Job.State.FINISHED):
            withdraw(job)
            milestone.job = None
            milestone.save(update_fields=["job"])


def described(milestone: Milestone) -> str:
    return f"Roadmap {milestone.roadmap_id}, {milestone.name}: {milestone.title}"


def _unfinished(present: Mapping[int, Milestone], number: int) -> Milestone:
    if number not in present or present[number].accepted:
        raise Conflict(f"M{number} is complete or dropped, so it stays as it is.")
    return present[number]


def _require_order(milestones: Mapping[int, Milestone]) -> None:
    graph: dict[int, list[int]] = {number: [] if each.accepted else each.after for number, each in milestones.items()}
    if len(graph) > MAX_MILESTONES:
        raise ValidationError(f"A roadmap has at most {MAX_MILESTONES} milestones.")
    if unknown := {number for after in graph.values() for number in after} - graph.keys():
        raise ValidationError({"after": f"The roadmap has no milestone {min(unknown)}."})
    if cycle := cycle_in(graph):
        raise ValidationError({"after": f"That makes a cycle: {' comes after '.join(f'M{each}' for each in cycle)}."})


def _place(milestone: Milestone, drafts: Sequence[PlacedBrief]) -> None:
    """A brief that is left out stays a draft in the library."""
    graph = {each.id: sorted(set(each.after)) for each in drafts}
    started = set(milestone.pieces.exclude(brief__run=None).values_list("brief", flat=True))
    free = free_drafts(milestone.roadmap.project, besides=milestone)
    if unknown := graph.keys() - set(free.filter(pk__in=graph).values_list("pk", flat=True)):
        raise ValidationError({"drafts": f"B-{min(unknown)} is not a draft, or belongs to another milestone."})
    if unknown := {each for after in graph.values() for each in after} - graph.keys() - started:
        raise ValidationError({"drafts": f"A brief comes after B-{min(unknown)}, which is not in this milestone."})
    if cycle := cycle_in(graph):
        raise ValidationError({"drafts": f"That makes a cycle: {' comes after '.join(f'B-{each}' for each in cycle)}."})
    milestone.pieces.filter(brief__run=None).exclude(brief__in=graph).delete()
    for brief, after in graph.items():
        Piece.objects.update_or_create(brief_id=brief, defaults={"milestone": milestone, "after": after})
