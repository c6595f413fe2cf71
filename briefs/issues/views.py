"""A project's issues, as a page and in the API."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from briefs.issues.actions import request_triage
from briefs.issues.models import Issue, IssueIntake
from trident.accounts.views import SignedIn
from trident.api.paging import Page
from trident.github.intake.pages import intake_page
from trident.github.intake.routes import IntakeItem, router_for
from trident.github.lookup import repository_for
from trident.github.models import Repository


class IssueFacts(IntakeItem):
    triages: int
    summary: str | None
    brief: int | None
    run: int | None
    planned_from: dict[str, Any] | None


def issues(request: SignedIn, name: str) -> HttpResponse:
    repository = repository_for(request.user, name)
    return intake_page(request, IssueIntake.of(repository), "issues/page.html", _issues(repository), request_triage)


def _issues(repository: Repository) -> QuerySet[Issue]:
    return repository.issues.select_related("triage", "adopted")


def _describe(issue: Issue) -> dict[str, Any]:
    triage = issue.triage
    return {
        "number": issue.number,
        "title": issue.title,
        "url": issue.url,
        "state": issue.state,
        "outsider": triage and triage.outsider,
        "triages": triage.ordinal if triage else 0,
        "summary": triage.result.summary if triage and triage.result else None,
        "brief": issue.brief_id,
        "run": issue.run_id,
        "planned_from": issue.adopted and issue.adopted.snapshot.model_dump(include={"title", "body", "comments"}),
    }


router = router_for("issues", IssueIntake, _issues, Page[IssueFacts], _describe, request_triage)
