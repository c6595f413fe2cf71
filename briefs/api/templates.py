from functools import partial
from typing import Annotated

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field, StringConstraints

from briefs.api.drafts import AS_AUTHOR
from briefs.library import actions
from briefs.lookup import template_for
from briefs.models import Template
from trident.accounts.models import digest
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Removed, granted
from trident.errors import Conflict
from trident.projects.lookup import project_for
from trident.projects.models import Role

router = Router(tags=["Library"])


class TemplateBody(Body):
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=80, pattern=r"^[^\x00-\x1f]+$")]
    text: str


class TemplateChange(TemplateBody):
    digest: str | None = Field(None, description="That of the text that you last read. If it is stale, 409.")


class TemplateFacts(Answer):
    id: int
    project: str
    name: str
    text: str
    digest: str


TO_CHANGE = Bearer(partial(template_for, role=Role.AUTHOR))


@router.get("/projects/{name}/templates", auth=Bearer(project_for), response=Page[TemplateFacts])
def list_templates(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[TemplateFacts]:
    """The texts that the project's new briefs can start from."""
    return paging.of(granted(request)[1].brief_templates.all(), _template)


@router.post("/projects/{name}/templates", auth=AS_AUTHOR, response={201: TemplateFacts})
def add_template(request: HttpRequest, name: str, body: TemplateBody) -> Status[TemplateFacts]:
    """Add a template."""
    actor, project = granted(request)
    saved = actions.save_template(actor, Template(project=project), body.name, body.text)
    return Status(201, _template(saved))


@router.get("/templates/{int:pk}", auth=Bearer(template_for), response=TemplateFacts)
def show_template(request: HttpRequest, pk: int) -> TemplateFacts:
    """One template."""
    return _template(granted(request)[1])


@router.put("/templates/{int:pk}", auth=TO_CHANGE, response=TemplateFacts)
def change_template(request: HttpRequest, pk: int, body: TemplateChange) -> TemplateFacts:
    """Rename it, or replace its text."""
    actor, _ = granted(request)
    with transaction.atomic():
        stored = template_for(actor, pk, Role.AUTHOR)
        if body.digest not in (None, digest(stored.text)):
            raise Conflict("Someone changed this template meanwhile. Read it first.")
        return _template(actions.save_template(actor, stored, body.name, body.text))


@router.delete("/templates/{int:pk}", auth=TO_CHANGE, response=Removed)
def delete_template(request: HttpRequest, pk: int) -> Removed:
    """Delete it. Briefs that began from it are left alone."""
    actions.delete_template(*granted(request))
    return Removed(id=pk)


def _template(found: Template) -> TemplateFacts:
    return TemplateFacts(
        id=found.pk, project=found.project.name, name=found.name, text=found.text, digest=digest(found.text)
    )
