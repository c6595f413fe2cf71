"""What each kind of card shows. It comes from the decision's subject, so an old card never shows newer work."""

from collections.abc import Callable
from datetime import datetime
from difflib import unified_diff
from itertools import takewhile

from django.db.models import QuerySet
from django.utils import timezone

from briefs.editor.pins import changed_quotes
from reviewqueue.approvers import approvers_of
from reviewqueue.evidence import evidence_of
from reviewqueue.listing import described_run
from reviewqueue.models import Snooze
from reviewqueue.runs.timeline import Entry, entries_of
from trident.accounts.models import User
from trident.accounts.views import SignedIn
from trident.database.statements import prepared
from trident.jobs.models import Attempt, Decision, Hold, Job
from trident.jobs.obstacles import waiting_for
from trident.pipeline.checking.artifacts import artifacts_of
from trident.pipeline.contract import Contract
from trident.pipeline.delivery.fetching import checkout_command
from trident.pipeline.models import Attachment, ContractVersion, Plan, Run
from trident.pipeline.ordering.splitting import contract_of, parts_of, why_too_large
from trident.projects.models import Project

Facts = dict[str, object]

# The likeliest way on from each cause of being stuck. For any other it is a retry.
WAYS_ON = {
    "agent": "agents",
    "settings": "settings",
    "missing_program": "settings",
    "no_change": "stop",
    "unapproved": "stop",
}
FOR_ADMINS = ("agents", "settings")


def facts_of(request: SignedIn, decision: Decision) -> Facts:
    """The context of templates/cards/KIND.html. Any job may ask a question or be stuck; only a run has `run`."""
    job, cause = decision.job, decision.subject.get("cause", "other")
    assert job is not None
    earlier = _earlier(decision)
    way = WAYS_ON.get(cause, "retry")
    facts: Facts = {
        "decision": decision,
        "job": job,
        "replaces": [pk for pk, _ in takewhile(lambda each: each[1] == Decision.State.WITHDRAWN, earlier)],
        "snooze": _snoozes.first(decision.pk, request.user.pk, timezone.now()),
        "way": "retry" if way in FOR_ADMINS and not request.user.is_admin else way,
        "cause_templates": [f"cards/causes/{cause}.html", "cards/causes/other.html"],
        "waiting": waiting_for(request.user, job),
        "tried": _tried(request.user, decision, job) if decision.kind == Decision.Kind.STUCK else [],
    }
    if job.kind != Job.RUN:
        return facts
    run = described_run(request.user, job.pk)
    return facts | {
        "run": run,
        "taken": next((hold for hold in run.holds.all() if hold.kind == Hold.Kind.TAKEN), None),
        "command": checkout_command(request, run),
        **approvers_of(request.user, decision),
        **KINDS[decision.kind](decision, run),
    }


@prepared
def _earlier(decision: Decision) -> QuerySet[Decision, tuple[int, str]]:
    return Decision.objects.filter(job=decision.job_id, pk__lt=decision.pk).order_by("-pk").values_list("pk", "state")


@prepared
def _snoozes(decision: int, person: int, now: datetime) -> QuerySet[Snooze]:
    return Snooze.objects.filter(decision=decision, user=person, until__gt=now)


@prepared
def _images(version: int) -> QuerySet[Attachment]:
    attached = ContractVersion.objects.filter(pk=version).values("attachments")
    return Attachment.objects.filter(pk__in=attached).defer("content")


@prepared
def _plans(run: int, pk: int) -> QuerySet[Plan]:
    return Plan.objects.filter(run=run, pk=pk).select_related("version__previous", "proposal")


def _tried(actor: User, decision: Decision, job: Job) -> list[Entry]:
    """The attempts that the subject names, or else those of the last round."""
    if named := decision.subject.get("attempts"):
        return entries_of(Attempt.objects.filter(pk__in=named, job__project__in=Project.objects.visible_to(actor)))
    earlier = job.attempts.filter(created__lte=decision.created)
    return entries_of(earlier.filter(round=earlier.order_by("-pk").values("round")[:1]))


def _brief(run: Run, version: ContractVersion | None) -> Facts:
    assert version is not None
    return {
        "contract": version.content,
        "images": _images(version.pk),
        "changed_quotes": changed_quotes(run.project, version.content),
    }


def _question(decision: Decision, run: Run) -> Facts:
    [plan] = _plans(run.pk, decision.subject["plan"])
    return {"plan": plan.content, **_brief(run, plan.version)}


def _plan(decision: Decision, run: Run) -> Facts:
    [plan] = _plans(run.pk, decision.subject["plan"])
    steps, contract, before = plan.content.steps, plan.planned_version.content, plan.version.previous
    served = {fix for step in steps for fix in step.fixes}
    return {
        "plan": plan.content,
        "version": plan.version,
        "revised": before and _differences(before.content, plan.version.content),
        "proposed": _differences(plan.version.content, contract),
        "parts": [(part, contract_of(part, contract)) for part in parts_of(plan)],
        "too_large": why_too_large(run) if parts_of(plan) and decision.state in Decision.PENDING else "",
        "amendment": decision.subject.get("amendment"),
        "setback": run.setback if decision.state in Decision.PENDING else "",
        "served": len(served),
        "unserved": [fix.id for fix in contract.fixes if fix.id not in served],
        "files": list(dict.fromkeys(path for step in steps for path in step.files)),
        **_brief(run, plan.planned_version),
    }


def _differences(old: Contract, new: Contract) -> list[tuple[str, str]]:
    """The sign and text of each line that differs, with a line around it."""
    lines = list(unified_diff(old.as_text().splitlines(), new.as_text().splitlines(), n=1))[2:]
    return [(line[0], line[1:]) for line in lines if line[0] != "@" and line.strip()]


def _merge(decision: Decision, run: Run) -> Facts:
    if not run.is_shown_in(decision.subject):
        return {}
    changes = run.project.mirror.changes(run.start, run.head)
    return {
        "evidence": evidence_of(run),
        "head": run.head,
        "lands_after": list(run.after.filter(merge_commit="").order_by("pk")) if run.stands_on else [],
        "artifacts": artifacts_of(run),
        "files": len(changes),
        "added": sum(change.added or 0 for change in changes),
        "removed": sum(change.removed or 0 for change in changes),
        **_brief(run, run.version),
    }


def _stuck(decision: Decision, run: Run) -> Facts:
    return {"artifacts": artifacts_of(run) if decision.state in Decision.PENDING else []}


KINDS: dict[str, Callable[[Decision, Run], Facts]] = {
    Decision.Kind.QUESTION: _question,
    Decision.Kind.PLAN: _plan,
    Decision.Kind.MERGE: _merge,
    Decision.Kind.STUCK: _stuck,
}
