"""The review as GitHub shows it. It is always a comment, so it can stand in for nobody's approval."""

from django.template.loader import render_to_string

from trident.github.client import Client
from trident.github.pulls.review import Note, post_review
from trident.github.pulls.wording import published
from trident.github.reviews.models import PullReview


def post(client: Client, review: PullReview) -> None:
    key = f"pull-review-{review.pk}"
    notes = [
        Note(f"{key}-{index}", each["file"], each["line"], render_to_string("reviews/finding.md", each).strip())
        for index, each in enumerate(review.findings)
    ]
    facts = {"review": review, "notes": len(notes) - review.blockers}
    text = published(client, render_to_string("reviews/review.md", facts))
    post_review(client, review.pull.number, key, text, notes, start=review.start, head=review.head)
