from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import AliasChoices, Field

from briefs.memory import lessons, rules
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, granted
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

router = Router(tags=["Memory"])


def _maintained(actor: User, name: str, pk: int) -> Project:
    return project_for(actor, name, Role.MAINTAINER)


VIEWER, MAINTAINER = Bearer(project_for), Bearer(_maintained)


class MemorySearch(Paging):
    q: Annotated[str, Field(max_length=200, description="Words of the text, or a part of a file's path.")] = ""


class RuleWording(Body):
    text: str


class Remembered(Answer):
    id: int
    kind: str = Field(description="A finding's kind, or `request` for a person's request for changes.")
    text: str
    files: list[str]
    by: str
    run: int = Field(validation_alias=AliasChoices("run_id", "run"))
    created: datetime


class Forgotten(Answer):
    deleted: int = Field(description="How many lessons said the same, and were deleted.")


class ProposedRule(Answer):
    id: int
    state: rules.State
    text: str
    runs: int = Field(description="In how many runs it was found.")
    examples: list[Remembered]
    run: int | None = Field(description="The run that adds it to trident.toml.")
    decided_by: str


@router.get("/projects/{name}/memory", auth=VIEWER, response=Page[Remembered])
def list_memory(request: HttpRequest, name: str, search: Query[MemorySearch]) -> Page[Remembered]:
    """What the project remembers, newest first."""
    return search.of(lessons.lessons_seen_by(*granted(request), search.q), Remembered.model_validate)


@router.delete("/projects/{name}/memory/{int:pk}", auth=MAINTAINER, response=Forgotten)
def forget(request: HttpRequest, name: str, pk: int) -> Forgotten:
    """Delete a lesson for good."""
    return Forgotten(deleted=lessons.forget(*granted(request), pk))


@router.get("/projects/{name}/rules", auth=VIEWER, response=Page[ProposedRule])
def list_rules(request: HttpRequest, name: str, paging: Query[Paging]) -> Page[ProposedRule]:
    """The house rules that recurring findings have suggested."""
    topics = rules.topics_seen_by(*granted(request))
    return paging.of(topics, lambda topic: ProposedRule.model_validate(rules.rule_of(topic)))


@router.post("/projects/{name}/rules/{int:pk}/accept", auth=MAINTAINER, response=ProposedRule)
def accept_rule(request: HttpRequest, name: str, pk: int, body: RuleWording) -> ProposedRule:
    """Start the run that adds the rule, in these words, to trident.toml."""
    return ProposedRule.model_validate(rules.accept(*granted(request), pk, body.text))


@router.post("/projects/{name}/rules/{int:pk}/decline", auth=MAINTAINER, response=ProposedRule)
def decline_rule(request: HttpRequest, name: str, pk: int) -> ProposedRule:
    """Have it proposed no more."""
    return ProposedRule.model_validate(rules.decline(*granted(request), pk))
