"""Asking for a review, and starting it. Nothing here calls GitHub."""

from django.db import transaction
from django.utils import timezone

from trident.accounts.models import User
from trident.github.intake.actions import halt, require_may_ask, trident_itself
from trident.github.models import Repository, Reread
from trident.github.reviews.models import PersonsPull, PullReview, ReviewIntake
from trident.github.sync import reread
from trident.jobs.state import announce


@transaction.atomic
def request_review(actor: User, repository: Repository, number: int) -> None:
    require_may_ask(actor, ReviewIntake.of(repository), number)
    pull, _ = repository.persons_pulls.get_or_create(number=number)
    pull.set(due=True, asked_by=actor.username)
    reread(repository, Reread.Kind.PULL, number)


@transaction.atomic
def start_review(pull: PersonsPull, **facts: object) -> None:
    halt(pull.review)
    review = PullReview.objects.create(
        project_id=pull.repository.project_id,
        kind=ReviewIntake.JOB_KIND,
        step=PullReview.FETCH,
        title=pull.title,
        pull=pull,
        ordinal=pull.review.ordinal + 1 if pull.review else 1,
        **facts,
    )
    pull.set(review=review, due=False, asked_by="", changed=timezone.now())
    announce(review.pk, "submitted", actor=trident_itself().username)
