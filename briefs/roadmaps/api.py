from datetime import datetime
from functools import partial
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field, StrictBool

from briefs.editor.repository import look_again
from briefs.roadmaps import actions, document, milestones, proposals, starting
from briefs.roadmaps.lookup import milestone_for, roadmap_for
from briefs.roadmaps.milestones import MilestoneEdit
from briefs.roadmaps.models import Roadmap
from briefs.roadmaps.results import MAX_MILESTONES
from briefs.roadmaps.standing import RoadmapStanding, standing_of
from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Bearer, Body, Id, granted
from trident.projects.limits import Limits
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Roadmaps"])
PROJECT_AUTHOR = Bearer(partial(project_for, role=Role.AUTHOR))
AUTHOR = Bearer(partial(roadmap_for, role=Role.AUTHOR))
MAINTAINER = Bearer(partial(roadmap_for, role=Role.MAINTAINER))
MILESTONE = Bearer(partial(milestone_for, role=Role.AUTHOR))
CREATED = {201: RoadmapStanding}


class RoadmapBody(Body):
    path: str = ""
    text: str = ""
    idea: str = ""
    from_code: StrictBool = False
    title: str = ""
    budget: Limits | None = None


class InterviewBody(Body):
    name: str
    source: str
    idea: str
    base: str = ""
    settings: dict[str, Any] | None = None
    budget: Limits | None = None


class SpecBody(Body):
    path: str | None = None
    text: str | None = None
    house_rules: list[str] | None = None
    seen: str | None = None


class DocumentBody(Body):
    path: str = document.USUAL_PATH


class ReplanBody(Body):
    note: str = ""


class ProposalBody(Body):
    proposal: Id


class MilestonesBody(Body):
    seen: str
    milestones: Annotated[list[Id], Field(max_length=MAX_MILESTONES)] | None = None


class ListedRoadmap(Answer):
    id: int
    title: str
    path: str
    created: datetime


@router.post("/projects/{name}/roadmaps", auth=PROJECT_AUTHOR, response=CREATED)
def create_roadmap(request: HttpRequest, name: str, body: RoadmapBody) -> Status[RoadmapStanding]:
    """Make a roadmap from one of `path`, `text`, `idea` and `from_code`."""
    roadmap = actions.create_roadmap(*granted(request), limits=body.budget, **body.model_dump(exclude={"budget"}))
    return Status(201, standing_of(roadmap))


@router.post("/interviews", auth=ADMIN, response=CREATED)
def found_project(request: HttpRequest, body: InterviewBody) -> Status[RoadmapStanding]:
    """Add a project, whose repository may have no commit, and begin its interview."""
    roadmap = actions.found_project(granted(request)[0], limits=body.budget, **body.model_dump(exclude={"budget"}))
    return Status(201, standing_of(roadmap))


@router.get("/projects/{name}/roadmaps", auth=Bearer(project_for), response=Page[ListedRoadmap])
def list_roadmaps(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[ListedRoadmap]:
    """A project's roadmaps, newest first."""
    actor, project = granted(request)
    found = project.roadmaps.visible_to(actor).order_by("-pk").values(*ListedRoadmap.model_fields)
    return paging.of(found, ListedRoadmap.model_validate)


@router.get("/roadmaps/{int:pk}", auth=Bearer(roadmap_for), response=RoadmapStanding)
def show_roadmap(request: HttpRequest, pk: int) -> RoadmapStanding:
    """Its spec's sections, its milestones and any open proposal."""
    return standing_of(granted(request)[1])


@router.delete("/roadmaps/{int:pk}", auth=AUTHOR, response={204: None})
def delete_roadmap(request: HttpRequest, pk: int) -> Status[None]:
    """Delete a roadmap, and archive its unmerged briefs. Its runs stay."""
    actions.delete_roadmap(*granted(request))
    return Status(204, None)


@router.post("/roadmaps/{int:pk}/refresh", auth=AUTHOR, response=RoadmapStanding)
def refresh_roadmap(request: HttpRequest, pk: int) -> RoadmapStanding:
    """Look at the repository for a change to the spec. No model is called."""
    actor, roadmap = granted(request)
    look_again(actor, roadmap.project)
    return _now(pk)


@router.put("/roadmaps/{int:pk}/spec", auth=AUTHOR, response=RoadmapStanding)
def change_spec(request: HttpRequest, pk: int, body: SpecBody) -> RoadmapStanding:
    """Follow another file, or edit a spec that is kept in Trident."""
    document.change_spec(*granted(request), **body.model_dump())
    return _now(pk)


@router.post("/roadmaps/{int:pk}/document", auth=AUTHOR, response=RoadmapStanding)
def add_document(request: HttpRequest, pk: int, body: DocumentBody) -> RoadmapStanding:
    """Start the run that adds the spec, and any house rules, to the repository."""
    document.add_document(*granted(request), body.path)
    return _now(pk)


@router.post("/roadmaps/{int:pk}/replan", auth=AUTHOR, response=RoadmapStanding)
def replan(request: HttpRequest, pk: int, body: ReplanBody) -> RoadmapStanding:
    """Ask for the difference between the roadmap and today's code and spec."""
    actions.replan(*granted(request), body.note)
    return _now(pk)


@router.post("/roadmaps/{int:pk}/cancel", auth=AUTHOR, response=RoadmapStanding)
def cancel_planning(request: HttpRequest, pk: int) -> RoadmapStanding:
    """End the planning that is under way."""
    actions.cancel_planning(*granted(request))
    return _now(pk)


@router.post("/roadmaps/{int:pk}/accept", auth=AUTHOR, response=RoadmapStanding)
def accept_proposal(request: HttpRequest, pk: int, body: ProposalBody) -> RoadmapStanding:
    """Take a replan into the roadmap. It starts nothing."""
    proposals.accept(*granted(request), body.proposal)
    return _now(pk)


@router.post("/roadmaps/{int:pk}/discard", auth=AUTHOR, response=RoadmapStanding)
def discard_proposal(request: HttpRequest, pk: int, body: ProposalBody) -> RoadmapStanding:
    """Turn a replan down."""
    proposals.discard(*granted(request), body.proposal)
    return _now(pk)


@router.post("/roadmaps/{int:pk}/start", auth=MAINTAINER, response=RoadmapStanding)
def start_milestones(request: HttpRequest, pk: int, body: MilestonesBody) -> RoadmapStanding:
    """Approve the acceptance checks as they were shown, and start all the milestones or those named."""
    starting.start(*granted(request), body.seen, body.milestones)
    return _now(pk)


@router.post("/roadmaps/{int:pk}/pause", auth=MAINTAINER, response=RoadmapStanding)
def pause_milestones(request: HttpRequest, pk: int) -> RoadmapStanding:
    """Let no milestone begin, be checked or be reworked. Runs that have begun go on."""
    starting.pause(*granted(request))
    return _now(pk)


@router.post("/roadmaps/{int:pk}/milestones", auth=AUTHOR, response=CREATED)
def add_milestone(request: HttpRequest, pk: int, body: MilestoneEdit) -> Status[RoadmapStanding]:
    """Add a milestone of your own."""
    milestones.save_milestone(*granted(request), body)
    return Status(201, _now(pk))


@router.put("/roadmaps/{int:pk}/milestones/{int:number}", auth=MILESTONE, response=RoadmapStanding)
def change_milestone(request: HttpRequest, pk: int, number: int, body: MilestoneEdit) -> RoadmapStanding:
    """Replace a milestone's title, goal, checks, sections, order and drafts."""
    actor, milestone = granted(request)
    milestones.save_milestone(actor, milestone.roadmap, body, number)
    return _now(pk)


@router.delete("/roadmaps/{int:pk}/milestones/{int:number}", auth=MILESTONE, response=RoadmapStanding)
def drop_milestone(request: HttpRequest, pk: int, number: int) -> RoadmapStanding:
    """Drop a milestone, and archive its unmerged briefs."""
    actor, milestone = granted(request)
    milestones.drop_milestone(actor, milestone.roadmap, number)
    return _now(pk)


def _now(pk: int) -> RoadmapStanding:
    return standing_of(Roadmap.objects.select_related("project").get(pk=pk))
