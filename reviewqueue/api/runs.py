from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from reviewqueue.api.evidence import PullRequest
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Bearer, Body, granted
from trident.demo.actions import start_sample
from trident.jobs import actions, pausing
from trident.pipeline.actions import revert_run
from trident.pipeline.contract import Contract
from trident.pipeline.delivery import takeover
from trident.pipeline.delivery.fetching import checkout_command
from trident.pipeline.delivery.offers import summary_of_pull
from trident.pipeline.lookup import run_for
from trident.pipeline.models import ContractVersion, Run
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Runs"])
RUN = Bearer(run_for)
TO_CHANGE = Bearer(partial(run_for, role=Role.MAINTAINER))


class MessageBody(Body):
    message: str


class PauseBody(Body):
    paused: bool


class RunFilters(Paging):
    project: str = ""
    finished: bool | None = Field(None, description="Only those that are, or are not, merged or stopped.")


class RunSummary(Answer):
    id: int
    project: str
    title: str
    state: str = Field(description="merged or stopped once it has finished; else stuck, parked, taken, or the step.")
    step: str
    waiting_on: str | None
    round: int
    branch: str | None
    head: str | None
    merge_commit: str | None
    created: datetime


class RunFacts(RunSummary):
    pull_request: PullRequest | None


class RunContract(Answer):
    number: int
    contract: Contract
    source: str = Field(description="The brief as it was typed.")
    written_by: str
    created: datetime
    in_force: bool


class RunEvent(Answer):
    id: int
    kind: str
    actor: str
    at: datetime
    data: dict[str, Any]


class CheckoutCommand(Answer):
    command: str | None = Field(description="Null while there is no work.")


class Pause(Answer):
    paused_by: str | None


@router.get("/runs", response=Page[RunSummary])
def list_runs(request: HttpRequest, filters: Query[RunFilters]) -> Page[RunSummary]:
    """The newest first."""
    actor, _ = granted(request)
    runs = Run.objects.visible_to(actor).select_related("project").prefetch_related("holds").order_by("-pk")
    if filters.project:
        runs = runs.filter(project=project_for(actor, filters.project))
    if filters.finished is not None:
        runs = (runs.exclude if filters.finished else runs.filter)(state=Run.State.ACTIVE)
    return filters.of(runs, _summary)


@router.get("/runs/{int:pk}", auth=RUN, response=RunFacts)
def show_run(request: HttpRequest, pk: int) -> RunFacts:
    """How a run stands."""
    return _run(granted(request)[1])


@router.post("/runs/{int:pk}/stop", auth=TO_CHANGE, response=RunFacts)
def stop_run(request: HttpRequest, pk: int) -> RunFacts:
    """Stop it. Its work is kept."""
    return _after(actions.stop, request)


@router.post("/runs/{int:pk}/resume", auth=TO_CHANGE, response=RunFacts)
def resume_run(request: HttpRequest, pk: int) -> RunFacts:
    """Undo a stop, or a park."""
    return _after(actions.resume, request)


@router.post("/runs/{int:pk}/take_over", auth=TO_CHANGE, response=RunFacts)
def take_over(request: HttpRequest, pk: int) -> RunFacts:
    """Hold the agents, so that you can push to its branch."""
    return _after(takeover.take_over, request)


@router.post("/runs/{int:pk}/hand_back", auth=TO_CHANGE, response=RunFacts)
def hand_back(request: HttpRequest, pk: int) -> RunFacts:
    """Let the agents go on from what you pushed."""
    return _after(takeover.hand_back, request)


@router.post("/runs/{int:pk}/messages", auth=TO_CHANGE, response=RunFacts)
def leave_message(request: HttpRequest, pk: int, body: MessageBody) -> RunFacts:
    """Leave words for its next attempts."""
    return _after(partial(actions.leave_message, text=body.message), request)


@router.post("/runs/{int:pk}/revert", auth=Bearer(partial(run_for, role=Role.AUTHOR)), response={201: RunFacts})
def revert(request: HttpRequest, pk: int) -> Status[RunFacts]:
    """Start the run that reverts a merged one. It has the same gates."""
    return Status(201, _run(revert_run(*granted(request))))


@router.get("/runs/{int:pk}/checkout", auth=RUN, response=CheckoutCommand)
def checkout(request: HttpRequest, pk: int) -> CheckoutCommand:
    """The command that checks the change out in a clone."""
    actor, run = granted(request)
    return CheckoutCommand(command=checkout_command(request, run, actor) or None)


@router.get("/runs/{int:pk}/contracts", auth=RUN, response=Page[RunContract])
def list_contracts(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[RunContract]:
    """Every version of what was asked, the newest first."""
    _, run = granted(request)

    def describe(version: ContractVersion) -> RunContract:
        facts = {name: getattr(version, name) for name in ("number", "source", "written_by", "created")}
        return RunContract(**facts, contract=version.content, in_force=version.pk == run.version_id)

    return paging.of(run.contracts.order_by("-number"), describe)


@router.get("/runs/{int:pk}/events", auth=RUN, response=Page[RunEvent])
def list_events(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[RunEvent]:
    """All that has happened to it, the oldest first."""
    return paging.of(granted(request)[1].events.all(), RunEvent.model_validate)


@router.post("/sample", auth=ADMIN, response={201: RunFacts})
def sample(request: HttpRequest) -> Status[RunFacts]:
    """Start a run on a sample repository, with scripted agents."""
    return Status(201, _run(start_sample(granted(request)[0])))


@router.get("/pause", response=Pause)
def show_pause(request: HttpRequest) -> Pause:
    """Whether all work is paused."""
    return Pause(paused_by=pausing.paused_by() or None)


@router.put("/pause", auth=ADMIN, response=Pause)
def set_pause(request: HttpRequest, body: PauseBody) -> Pause:
    """Pause all work, or let it go on."""
    (pausing.pause if body.paused else pausing.unpause)(granted(request)[0])
    return show_pause(request)


def _after(action: Callable[[User, Run], None], request: HttpRequest) -> RunFacts:
    actor, run = granted(request)
    action(actor, run)
    return _run(run_for(actor, run.pk))


def _summary(run: Run) -> RunSummary:
    facts = {name: getattr(run, name) for name in ("id", "title", "step", "round", "created")}
    if_any = {name: getattr(run, name) or None for name in ("waiting_on", "branch", "head", "merge_commit")}
    return RunSummary(**facts, **if_any, project=run.project.name, state=run.status)


def _run(run: Run) -> RunFacts:
    prefetch_related_objects([run], "holds")
    return RunFacts.model_validate(dict(_summary(run)) | {"pull_request": summary_of_pull(run)})
