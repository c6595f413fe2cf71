"""An intake's part of the API."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Body, Query, Router, Status
from pydantic import ConfigDict

from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, granted
from trident.github.intake.actions import change_intake
from trident.github.intake.models import Intake
from trident.github.lookup import repository_for, repository_to_change
from trident.github.models import Repository
from trident.projects.models import Role


class IntakeItem(Answer):
    number: int
    title: str
    url: str
    state: str
    outsider: bool | None


class IntakeSettings(Answer):
    """It also has the name of each label."""

    model_config = ConfigDict(extra="allow")

    mode: Intake.Mode
    outsiders_per_day: int
    outsiders_today: int


class Asked(Answer):
    number: int


def router_for(
    noun: str,
    model: type[Intake],
    items: Callable[[Repository], QuerySet[Any]],
    page: type[Page[Any]],
    describe: Callable[[Any], dict[str, Any]],
    ask: Callable[[User, Repository, int], None],
) -> Router:
    router, path = Router(tags=["GitHub"]), f"/projects/{{name}}/{noun}"

    @router.get(
        f"{path}/settings", auth=Bearer(repository_for), response=IntakeSettings, operation_id=f"{noun}_settings"
    )
    def show_settings(request: HttpRequest, name: str) -> dict[str, Any]:
        """Which of them Trident takes up."""
        intake = model.of(granted(request)[1])
        return intake.settings | {"outsiders_today": intake.spent}

    @router.patch(
        f"{path}/settings",
        auth=Bearer(repository_to_change),
        response=IntakeSettings,
        operation_id=f"change_{noun}_settings",
    )
    def change_settings(request: HttpRequest, name: str, body: Body[dict[str, Any]]) -> dict[str, Any]:
        """Change any of these settings."""
        actor, repository = granted(request)
        change_intake(actor, model.of(repository), body)
        return show_settings(request, name)

    @router.get(path, auth=Bearer(repository_for), response=page, operation_id=f"list_{noun}")
    def list_items(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[Any]:
        """Those that Trident has taken up."""
        return paging.of(items(granted(request)[1]), describe)

    maintainer = Bearer(partial(repository_for, role=Role.MAINTAINER))

    @router.post(f"{path}/{{int:number}}", auth=maintainer, response={202: Asked}, operation_id=f"ask_{noun}")
    def ask_for_one(request: HttpRequest, name: str, number: int) -> Status[Asked]:
        """Have Trident take one up."""
        ask(*granted(request), number)
        return Status(202, Asked(number=number))

    return router
