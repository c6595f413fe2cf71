from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router, Status

from trident.http import Bearer, Body, granted
from trident.onboarding import actions
from trident.onboarding.handover import add_file
from trident.onboarding.recipe import Recipe
from trident.onboarding.report import report
from trident.projects.models import Project
from trident.supplies.api import project_to_supply

router = Router(auth=Bearer(project_to_supply))
ROUTE = "/projects/{project}/onboarding"


class Start(Body):
    settings: dict[str, Any] | None = None
    variables: dict[str, str] | None = None
    test: str = ""
    afresh: bool = False


class Confirmation(Body):
    trial: int
    accept_repair: bool = False


@router.post(ROUTE, response={201: dict[str, Any]})
def start(request: HttpRequest, project: str, body: Start | None = None) -> Status[dict[str, Any]]:
    body = body or Start()
    is_given = body.settings is not None or body.variables is not None
    recipe = Recipe.parse(body.settings or {}, body.variables or {}) if is_given else None
    return Status(201, report(actions.start_onboarding(*granted(request), recipe, test=body.test, afresh=body.afresh)))


@router.get(ROUTE)
def show(request: HttpRequest, project: str) -> dict[str, Any]:
    return _latest(granted(request)[1])


@router.post(f"{ROUTE}/stop")
def stop(request: HttpRequest, project: str) -> dict[str, Any]:
    actor, found = granted(request)
    actions.stop_onboarding(actor, found)
    return _latest(found)


@router.post(f"{ROUTE}/confirm")
def confirm(request: HttpRequest, project: str, body: Confirmation) -> dict[str, Any]:
    return report(actions.confirm(*granted(request), body.trial, accept_repair=body.accept_repair))


@router.post(f"{ROUTE}/file", response={201: dict[str, Any]})
def file(request: HttpRequest, project: str) -> Status[dict[str, Any]]:
    return Status(201, {"run": add_file(*granted(request)).pk})


def _latest(project: Project) -> dict[str, Any]:
    if not (job := actions.latest_onboarding(project)):
        raise Http404(f"Onboarding has not been started for {project.name}.")
    return report(job)
