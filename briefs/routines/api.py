from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field, StrictBool, StrictInt

from briefs.routines import actions, lookup
from briefs.routines.models import Proposal, Routine, RoutineJob
from trident.accounts.models import Scope
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, granted
from trident.budgets.amounts import Spent
from trident.projects.limits import Limits
from trident.projects.lookup import project_for, project_to_administer
from trident.projects.models import Project, Role

router = Router(tags=["Routines"])
ROUTINES, ONE = "/projects/{name}/routines", "/projects/{name}/routines/{routine}"
ProposalState = Literal["waiting", "started", "merged", "declined"]


def _as(role: Role) -> Callable[..., Project]:
    return lambda actor, name, **_: project_for(actor, name, role)


VIEWER, MAINTAINER = Bearer(_as(Role.VIEWER)), Bearer(_as(Role.MAINTAINER))
ADMIN = Bearer(project_to_administer, Scope.ALL)
DECIDER = Bearer(partial(lookup.proposal_for, role=Role.AUTHOR))


class RoutineChanges(Body):
    enabled: StrictBool | None = None
    schedule: Annotated[str | None, Field(description="Five cron fields.")] = None
    zone: Annotated[str | None, Field(description="An IANA time zone.")] = None
    budget: Limits | None = None
    max_open: StrictInt | None = None
    prompt: str | None = None


class NewRoutine(RoutineChanges):
    name: str


class ProposalListing(Paging):
    state: ProposalState | None = None


class RoutineAnswer(Answer):
    name: str
    kind: Routine.Kind
    enabled: bool
    schedule: str
    zone: str
    budget: dict[str, float]
    max_open: int
    prompt: str
    due: datetime | None = Field(description="Its next slot, or null while it is off.")


class SkippedBrief(Answer):
    title: str
    reason: str


class RoutineJobAnswer(Answer):
    id: int
    slot: datetime | None = Field(description="Null if a person asked for it.")
    created: datetime
    outcome: RoutineJob.Outcome
    waiting_on: str
    summary: str
    proposals: list[int]
    skipped: list[SkippedBrief]
    calls: int
    usd: float | None
    tokens: int


class ProposalAnswer(Answer):
    id: int
    routine: str | None
    state: ProposalState
    title: str
    text: str
    brief: int
    run: int | None
    created: datetime


@router.get(ROUTINES, auth=VIEWER, response=Page[RoutineAnswer])
def list_routines(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[RoutineAnswer]:
    """The built-in routines, then the project's own."""
    return paging.of(lookup.routines_of(granted(request)[1]), RoutineAnswer.model_validate)


@router.post(ROUTINES, auth=ADMIN, response={201: RoutineAnswer})
def add_routine(request: HttpRequest, name: str, body: NewRoutine) -> Status[RoutineAnswer]:
    """Add a routine of the project's own, written as a prompt."""
    return Status(201, RoutineAnswer.model_validate(actions.add_routine(*granted(request), **dict(body))))


@router.patch(ONE, auth=ADMIN, response=RoutineAnswer)
def change_routine(request: HttpRequest, name: str, routine: str, body: RoutineChanges) -> RoutineAnswer:
    """Turn a routine on or off, or change its settings."""
    return RoutineAnswer.model_validate(actions.change_routine(*granted(request), routine, **dict(body)))


@router.delete(ONE, auth=ADMIN, response={204: None})
def remove_routine(request: HttpRequest, name: str, routine: str) -> Status[None]:
    """Delete one of the project's own routines."""
    actions.remove_routine(*granted(request), routine)
    return Status(204, None)


@router.post(f"{ONE}/run", auth=MAINTAINER, response=RoutineJobAnswer)
def run_routine(request: HttpRequest, name: str, routine: str) -> RoutineJobAnswer:
    """Run it now, unless it is under way."""
    return _job(actions.run_routine(*granted(request), routine))


@router.post(f"{ONE}/stop", auth=MAINTAINER, response={204: None})
def stop_routine(request: HttpRequest, name: str, routine: str) -> Status[None]:
    """End the job that is under way. The schedule stays."""
    actions.stop_routine(*granted(request), routine)
    return Status(204, None)


@router.get(f"{ONE}/jobs", auth=VIEWER, response=Page[RoutineJobAnswer])
def list_routine_jobs(request: HttpRequest, name: str, routine: str, paging: Query[Paging]) -> Page[RoutineJobAnswer]:
    """Each time that it has run, newest first."""
    return paging.of(lookup.history_of(lookup.routine_of(granted(request)[1], routine)), _job)


@router.get("/projects/{name}/proposals", auth=VIEWER, response=Page[ProposalAnswer])
def list_proposals(request: HttpRequest, name: str, listing: Query[ProposalListing]) -> Page[ProposalAnswer]:
    """The briefs that routines have proposed, newest first."""
    actor, project = granted(request)
    proposals = lookup.proposals_seen_by(actor).filter(project=project)
    return listing.of(proposals.in_state(listing.state) if listing.state else proposals, _proposal)


@router.post("/proposals/{int:pk}/start", auth=DECIDER, response=ProposalAnswer)
def start_proposal(request: HttpRequest, pk: int) -> ProposalAnswer:
    """Submit its brief. The run passes the usual gates."""
    return _proposal(actions.start_proposal(*granted(request)))


@router.post("/proposals/{int:pk}/decline", auth=DECIDER, response=ProposalAnswer)
def decline_proposal(request: HttpRequest, pk: int) -> ProposalAnswer:
    """Archive its brief. It is not proposed again."""
    return _proposal(actions.decline_proposal(*granted(request)))


def _job(job: RoutineJob) -> RoutineJobAnswer:
    spent = Spent.by(job.attempts.all())
    facts = {name: getattr(job, name) for name in ("id", "slot", "created", "outcome", "summary", "skipped")}
    waiting_on, proposals = " ".join(hold.reason for hold in job.holds.all()), [each.pk for each in job.proposals.all()]
    return RoutineJobAnswer(
        **facts, waiting_on=waiting_on, proposals=proposals, calls=spent.calls, usd=spent.usd, tokens=spent.tokens
    )


def _proposal(proposal: Proposal) -> ProposalAnswer:
    brief, routine = proposal.brief, proposal.job.routine
    facts = {"title": brief.title, "text": brief.text, "brief": brief.pk, "run": brief.run_id}
    own = {"id": proposal.pk, "state": proposal.state, "created": proposal.created}
    return ProposalAnswer.model_validate(own | facts | {"routine": routine and routine.name})
