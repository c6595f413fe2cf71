from typing import Any, Literal

from django.http import Http404, HttpRequest
from ninja import Router, Status
from pydantic import Field

from trident.api.route import Answer, Bearer, Body, granted
from trident.onboarding import actions
from trident.onboarding.changes import Change
from trident.onboarding.handover import add_file
from trident.onboarding.recipe import Recipe
from trident.onboarding.report import report
from trident.projects.models import Project
from trident.supplies.api import project_to_supply

router = Router(tags=["Onboarding"], auth=Bearer(project_to_supply))
ROUTE = "/projects/{project}/onboarding"


class Start(Body):
    settings: dict[str, Any] | None = None
    variables: dict[str, str] | None = None
    test: str = ""
    afresh: bool = False


class Confirmation(Body):
    trial: int
    accept_repair: bool = False


class TrialAttempt(Answer):
    id: int
    role: str
    name: str
    state: str
    passed: bool
    exit_code: int | None
    detail: str
    refused_hosts: list[str]
    seconds: float
    tests_passed: int | None
    as_hoped: bool
    command: str | None
    log: str


class TrialFacts(Answer):
    id: int
    origin: str
    source: str
    state: str
    settings: dict[str, Any]
    variables: dict[str, str]
    test: str
    summary: str
    problem: str
    notes: list[str]
    left_out: list[str]
    changes: list[Change]
    warnings: list[str]
    attempts: list[TrialAttempt]


class GreenTrial(Answer):
    trial: int
    settings: dict[str, Any]
    variables: dict[str, str]


class OnboardingFacts(Answer):
    id: int
    state: Literal["running", "green", "confirmed", "stopped", "failed"]
    step: str
    waiting: str
    commit: str | None
    reasons: dict[str, Any] = Field(description="Why each setting was proposed.")
    ending: str
    trials: list[TrialFacts]
    green: GreenTrial | None
    confirmed_by: str | None
    run: int | None
    handover: str | None


class FileRun(Answer):
    run: int


@router.post(ROUTE, response={201: OnboardingFacts})
def start(request: HttpRequest, project: str, body: Start | None = None) -> Status[dict[str, Any]]:
    """Find settings for the project, or take those given, and try them on its target branch."""
    body = body or Start()
    is_given = body.settings is not None or body.variables is not None
    recipe = Recipe.parse(body.settings or {}, body.variables or {}) if is_given else None
    return Status(201, report(actions.start_onboarding(*granted(request), recipe, test=body.test, afresh=body.afresh)))


@router.get(ROUTE, response=OnboardingFacts)
def show(request: HttpRequest, project: str) -> dict[str, Any]:
    """How the latest onboarding stands."""
    return _latest(granted(request)[1])


@router.post(f"{ROUTE}/stop", response=OnboardingFacts)
def stop(request: HttpRequest, project: str) -> dict[str, Any]:
    """Stop the onboarding."""
    actor, found = granted(request)
    actions.stop_onboarding(actor, found)
    return _latest(found)


@router.post(f"{ROUTE}/confirm", response=OnboardingFacts)
def confirm(request: HttpRequest, project: str, body: Confirmation) -> dict[str, Any]:
    """Make a green trial's settings the project's."""
    return report(actions.confirm(*granted(request), body.trial, accept_repair=body.accept_repair))


@router.post(f"{ROUTE}/file", response={201: FileRun})
def file(request: HttpRequest, project: str) -> Status[dict[str, Any]]:
    """Start the run that adds them to the repository as trident.toml."""
    return Status(201, {"run": add_file(*granted(request)).pk})


def _latest(project: Project) -> dict[str, Any]:
    if not (job := actions.latest_onboarding(project)):
        raise Http404(f"Onboarding has not been started for {project.name}.")
    return report(job)
