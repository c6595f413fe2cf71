"""Argus: every reviewer at once, read-only and blind to the others."""

from functools import cache

from django.db.models import Model

from trident.agents.schemas import ReviewResult
from trident.jobs.models import Checkout
from trident.jobs.orders import Bench, digest
from trident.jobs.work import obtain
from trident.pipeline import briefing
from trident.pipeline.models import Finding, Review, Run
from trident.pipeline.moves import Result
from trident.pipeline.table import Outcome
from trident.projects.crew import Crew

# A larger diff is left out whole, so that a part of it is never taken for all of it.
MAX_DIFF = 200_000


def review(run: Run) -> Result:
    reviewers = Crew.of(run.project.settings).reviewers
    subject = digest(run.pk, run.version_id, run.round, run.start, run.head)
    facts = cache(lambda: _facts(run))
    orders = [
        briefing.order(run, "review", agent, ReviewResult, f"review:{subject}:{agent.pk}", facts) for agent in reviewers
    ]
    attempts = obtain(run, Bench(Checkout.Lane.INSPECT, run.head, run.start, subject), orders)

    results = [ReviewResult.model_validate(attempt.result) for attempt in attempts]
    rows: list[Model] = []
    for agent, attempt, result in zip(reviewers, attempts, results, strict=True):
        row = Review(
            **run.evidence(attempt, run.head),
            reviewer=attempt.name,
            vendor=agent.vendor,
            summary=result.summary,
            rulings=[ruling.model_dump() for ruling in result.fixes],
            passed=result.passed,
        )
        rows.append(row)
        rows += [
            Finding(
                review=row, kind=each.kind, file=each.file or "", line=each.line, text=each.text, blocks=each.blocks
            )
            for each in result.findings
        ]
    return Result(Outcome.PASSED if results and all(result.passed for result in results) else Outcome.FAILED, rows)


def _facts(run: Run) -> dict[str, object]:
    mirror = run.project.mirror
    paths = [change.path for change in mirror.changes(run.start, run.head)]
    diff = mirror.diff(run.start, run.head)
    return briefing.common_facts(run, paths) | {
        "diff": diff if len(diff) <= MAX_DIFF else "",
        "files": "\n".join(paths),
        "report": briefing.forges_report(run),
        "reviews": [review for review in run.latest_reviews() if not review.passed] if run.round > 1 else [],
    }
