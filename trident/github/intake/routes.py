"""An intake's part of the API."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Body, Query, Router, Status

from trident.accounts.models import User
from trident.github.intake.actions import MAX_NUMBER, change_intake
from trident.github.intake.models import Intake
from trident.github.lookup import repository_for, repository_to_change
from trident.github.models import Repository
from trident.http import Bearer, granted
from trident.projects.models import Role

PAGE = 100


def router_for(
    noun: str,
    model: type[Intake],
    items: Callable[[Repository], QuerySet[Any]],
    describe: Callable[[Any], dict[str, Any]],
    ask: Callable[[User, Repository, int], None],
) -> Router:
    router, path = Router(), f"/projects/{{name}}/{noun}"

    @router.get(f"{path}/settings", auth=Bearer(repository_for), operation_id=f"{noun}_settings")
    def show_settings(request: HttpRequest, name: str) -> dict[str, Any]:
        intake = model.of(granted(request)[1])
        return intake.settings | {"outsiders_today": intake.spent}

    @router.patch(f"{path}/settings", auth=Bearer(repository_to_change), operation_id=f"change_{noun}_settings")
    def change_settings(request: HttpRequest, name: str, body: Body[dict[str, Any]]) -> dict[str, Any]:
        actor, repository = granted(request)
        change_intake(actor, model.of(repository), body)
        return show_settings(request, name)

    @router.get(path, auth=Bearer(repository_for), operation_id=f"list_{noun}")
    def list_items(
        request: HttpRequest, name: str, offset: Annotated[int, Query(ge=0, le=MAX_NUMBER)] = 0
    ) -> dict[str, Any]:
        found = list(items(granted(request)[1])[offset : offset + PAGE + 1])
        return {"items": [describe(each) for each in found[:PAGE]], "next": offset + PAGE if found[PAGE:] else None}

    maintainer = Bearer(partial(repository_for, role=Role.MAINTAINER))

    @router.post(f"{path}/{{int:number}}", auth=maintainer, response={202: dict[str, int]}, operation_id=f"ask_{noun}")
    def ask_for_one(request: HttpRequest, name: str, number: int) -> Status[dict[str, int]]:
        ask(*granted(request), number)
        return Status(202, {"number": number})

    return router
