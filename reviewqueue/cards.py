"""What each kind of card shows. It comes from the decision's subject, so an old card never shows newer work."""

from collections.abc import Callable
from difflib import unified_diff

from reviewqueue.evidence import evidence_of
from reviewqueue.runs.timeline import entries_of
from trident.jobs.models import Decision
from trident.pipeline.contract import Contract
from trident.pipeline.models import Run

Facts = dict[str, object]


def facts_of(decision: Decision, run: Run) -> Facts:
    """The context of templates/cards/KIND.html."""
    return KINDS[decision.kind](decision, run)


def _question(decision: Decision, run: Run) -> Facts:
    plan = run.plans.get(pk=decision.subject["plan"])
    return {"plan": plan.content}


def _plan(decision: Decision, run: Run) -> Facts:
    plan = run.plans.select_related("version", "proposal").get(pk=decision.subject["plan"])
    steps, contract = plan.content.steps, plan.planned_version.content
    served = {fix for step in steps for fix in step.fixes}
    return {
        "plan": plan.content,
        "contract": contract,
        "proposed": _differences(plan.version.content, contract),
        "unserved": [fix.id for fix in contract.fixes if fix.id not in served],
        "files": list(dict.fromkeys(path for step in steps for path in step.files)),
    }


def _differences(old: Contract, new: Contract) -> list[tuple[str, str]]:
    """The sign and text of each line that differs, with a line around it."""
    lines = list(unified_diff(old.as_text().splitlines(), new.as_text().splitlines(), n=1))[2:]
    return [(line[0], line[1:]) for line in lines if line[0] != "@"]


def _merge(decision: Decision, run: Run) -> Facts:
    if not run.binding.items() <= decision.subject.items():
        return {}
    changes = run.project.mirror.changes(run.start, run.head)
    return {
        "evidence": evidence_of(run),
        "files": len(changes),
        "added": sum(change.added or 0 for change in changes),
        "removed": sum(change.removed or 0 for change in changes),
    }


def _stuck(decision: Decision, run: Run) -> Facts:
    """The attempts that the subject names, or else those of the last round."""
    earlier = run.attempts.filter(created__lte=decision.created)
    if named := decision.subject.get("attempts"):
        return {"tried": entries_of(earlier.filter(pk__in=named))}
    return {"tried": entries_of(earlier.filter(round=earlier.order_by("-pk").values("round")[:1]))}


KINDS: dict[str, Callable[[Decision, Run], Facts]] = {
    Decision.Kind.QUESTION: _question,
    Decision.Kind.PLAN: _plan,
    Decision.Kind.MERGE: _merge,
    Decision.Kind.STUCK: _stuck,
}
