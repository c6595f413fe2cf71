"""The receipt: what was asked, what was shown, what it cost and who decided."""

from functools import lru_cache
from math import fsum
from typing import Any

from django.db.models import QuerySet

from trident.database.statements import prepared
from trident.jobs.models import Action, Attempt, Decision
from trident.pipeline.checking.checks import record_of_check
from trident.pipeline.checking.flags import flags_of
from trident.pipeline.checking.proofs import records_of_proofs
from trident.pipeline.delivery.offers import record_of_pull
from trident.pipeline.models import Finding, Receipt, Review, Run
from trident.pipeline.reviewing.standing import same_heads
from trident.pipeline.reviewing.threads import threads_of
from trident.vcs.git import text
from trident.vcs.mirror import Mirror


def receipt_of(run: Run) -> dict[str, Any]:
    """Frozen once the run has merged; until then, the evidence so far."""
    frozen = _frozen.first(run.pk)
    return dict(frozen.body) if frozen else record_of(run) | {"state": run.status, "merge_commit": None}


def record_of(run: Run) -> dict[str, Any]:
    """Checks and reviews of an earlier commit are left out: they say nothing of this one."""
    plan = run.plan
    reviews = [review for review in run.latest_reviews() if review.commit in same_heads(run)]
    checks = [row for row in run.latest_checks() if row.commit in (run.head, run.candidate)]
    decisions = _decisions(run.pk)
    proofs = records_of_proofs(run)
    cards = (each.subject for each in decisions if each.kind == Decision.Kind.MERGE)
    shown = [subject for subject in cards if run.is_shown_in(subject)]
    return {
        "run": run.pk,
        "project": run.project.name,
        "title": run.title,
        "target": run.project.base,
        "branch": run.branch or None,
        "pull_request": record_of_pull(run),
        "start": run.start or None,
        "head": run.head or None,
        "rounds": run.round,
        "reverts": run.reverts_id,
        "merged_after_backup": run.restored.get("merged", False),
        "contract": run.contract.model_dump(mode="json"),
        "contract_version": run.version and run.version.number,
        "plan": plan and plan.body,
        "commits": _commits(run.project.mirror, run.start, run.head) if run.head != run.start else [],
        "fixes": [{"id": fix.id, "text": fix.text, **proofs[fix.id]} for fix in run.contract.fixes],
        "checks": [record_of_check(row) for row in checks],
        "reviews": [_review(review) for review in reviews],
        "vendors": sorted({review.vendor for review in reviews if not review.specialist}),
        "findings": [thread.record for thread in threads_of(run)],
        "flags": shown[-1]["flags"] if shown else flags_of(run) if reviews else [],
        "cost": cost_of(run),
        "decisions": [_decision(each) for each in decisions if each.state == Decision.State.SETTLED],
    }


def cost_of(run: Run) -> dict[str, Any]:
    """`usd` sums the calls that reported a cost, and is None if none did. `unpriced_calls` counts the others."""
    calls = _calls(run.pk)
    prices = [each["cost_usd"] for each in calls if each["cost_usd"] is not None]
    tokens = {
        name: sum(each[name] or 0 for each in calls) for name in ("input_tokens", "output_tokens", "cached_tokens")
    }
    usd = fsum(prices) if prices else None
    return {"calls": len(calls), "unpriced_calls": len(calls) - len(prices), "usd": usd, **tokens}


@prepared
def _calls(run: int) -> QuerySet[Attempt, Any]:
    calls: QuerySet[Attempt] = Attempt.objects.filter(job=run).exclude(agent_kind="").exclude(fault="not_started")
    return calls.values("cost_usd", "input_tokens", "output_tokens", "cached_tokens")


@prepared
def _findings(review: int) -> QuerySet[Finding, Any]:
    return Finding.objects.filter(review=review).values("kind", "file", "line", "text", "blocks")


@prepared
def _frozen(run: int) -> QuerySet[Receipt]:
    return Receipt.objects.filter(run=run)


@prepared
def _decisions(run: int) -> QuerySet[Decision]:
    return Decision.objects.filter(job=run)


@lru_cache(maxsize=64)
def _commits(mirror: Mirror, start: str, head: str) -> list[dict[str, str]]:
    """The run's own, oldest first."""
    log = mirror.run("log", "-z", "--reverse", "--format=%H%n%an%n%s", f"{start}..{head}").stdout
    entries = text(log).split("\0")[:-1]
    return [dict(zip(("commit", "author", "subject"), each.split("\n", 2), strict=True)) for each in entries]


def _review(review: Review) -> dict[str, Any]:
    return {
        "reviewer": review.reviewer,
        "vendor": review.vendor,
        "model": review.attempt.model,
        "commit": review.commit,
        "passed": review.passed,
        "summary": review.summary,
        "specialist": review.specialist,
        "fixes": review.rulings,
        "scope": review.scope,
        "tests": review.tests,
        "findings": _findings(review.pk),
    }


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "kind": decision.kind,
        "action": decision.action,
        "by": decision.decided_by,
        # Those whose approval the project's rules needed too.
        "also_by": decision.approved_by if decision.action == Action.APPROVE else [],
        "automatic": decision.automatic,
        "message": decision.message,
        # Each overruled finding, as the person was shown it.
        "overruled": [each for each in decision.subject.get("findings", []) if each["id"] in decision.overruled],
        "amendment": decision.subject.get("amendment"),
        "at": decision.decided and decision.decided.isoformat(),
    }
