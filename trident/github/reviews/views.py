"""The reviews of people's pull requests, as a page and in the API."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from trident.accounts.views import SignedIn
from trident.api.paging import Page
from trident.github.intake.pages import intake_page
from trident.github.intake.routes import IntakeItem, router_for
from trident.github.lookup import repository_for
from trident.github.models import Repository
from trident.github.reviews.actions import request_review
from trident.github.reviews.models import PersonsPull, ReviewIntake


class ReviewedPull(IntakeItem):
    reviews: int
    commit: str | None
    opinions: list[dict[str, Any]]
    findings: list[dict[str, Any]]


def reviews(request: SignedIn, name: str) -> HttpResponse:
    repository = repository_for(request.user, name)
    return intake_page(request, ReviewIntake.of(repository), "reviews/page.html", _pulls(repository), request_review)


def _pulls(repository: Repository) -> QuerySet[PersonsPull]:
    return repository.persons_pulls.select_related("review")


def _describe(pull: PersonsPull) -> dict[str, Any]:
    review = pull.review
    return {
        "number": pull.number,
        "title": pull.title,
        "url": pull.url,
        "state": pull.state,
        "outsider": review and review.outsider,
        "reviews": review.ordinal if review else 0,
        "commit": review and review.head,
        "opinions": review.opinions if review else [],
        "findings": review.findings if review else [],
    }


router = router_for("reviews", ReviewIntake, _pulls, Page[ReviewedPull], _describe, request_review)
