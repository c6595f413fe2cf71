"""CI on one commit, from check runs, workflow runs and commit statuses."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from trident.github.client import Client
from trident.remotes.pulls import Check, Pull, Verdict

CONTEXT = "trident/verdict"
# Any other conclusion, known or not, is no pass and no fault of the change.
VERDICTS = {
    **dict.fromkeys(["success", "neutral", "skipped"], Verdict.PASSED),
    **dict.fromkeys(["failure", "timed_out", "error"], Verdict.FAILED),
    "pending": Verdict.PENDING,
}
# How long a failure waits for the other results, so that Forge hears of them all in one round.
GATHER_SECONDS = 600
UNSEEN = "Trident's credential cannot read check runs, so checks by other apps are not shown."
HIDDEN = "checks that Trident cannot read"


@dataclass(frozen=True)
class Report:
    check: Check
    # "job" for one of GitHub Actions, "check" for another app's, "workflow" or "status".
    kind: str
    found: Any


@dataclass(frozen=True)
class Ci:
    reports: list[Report]
    unseen: str

    def checks(self, pull: Pull, required: Collection[str], merging: str) -> tuple[Check, ...]:
        """With a pending one for each that is expected and has not reported. `merging` is the mergeable state."""
        reported = [report.check for report in self.reports]
        expected = {*pull.owed, *(() if self.unseen else required)} - {CONTEXT, *(check.name for check in reported)}
        # GitHub calls a pull request unstable while any check has not passed, whoever may read it.
        if self.unseen and merging in ("unstable", "unknown") and all(c.verdict == Verdict.PASSED for c in reported):
            expected.add(HIDDEN)
        return (*reported, *(Check(name=name, verdict=Verdict.PENDING) for name in sorted(expected)))

    def verdict(self, pull: Pull, required: Collection[str], waited: float, grace: float) -> Verdict:
        """`pull` has the checks."""
        reported = {report.check.verdict for report in self.reports}
        if Verdict.FAILED in reported and (Verdict.PENDING not in reported or waited > GATHER_SECONDS):
            return Verdict.FAILED
        if Verdict.BROKEN in reported and Verdict.PENDING not in reported:
            return Verdict.BROKEN
        if any(check.verdict == Verdict.PENDING for check in pull.checks) or (pull.had_ci and not reported):
            return Verdict.PENDING
        # Unless the rules name the checks to expect, a slower one may not have shown itself yet.
        if waited < grace and (self.unseen or not set(required) - {CONTEXT}):
            return Verdict.PENDING
        return Verdict.PASSED if reported else Verdict.NONE


def ci_of(client: Client, commit: str) -> Ci:
    runs = client.if_allowed(f"commits/{commit}/check-runs", "check_runs")
    # With neither list, a red commit would look like one with no CI.
    listing = client.pages if runs is None else client.if_allowed
    workflows = list(listing("actions/runs", "workflow_runs", head_sha=commit) or [])
    latest = {(run["workflow_id"], run["event"]): run for run in sorted(workflows, key=lambda run: run["id"])}.values()
    superseded = {run.get("check_suite_id") for run in workflows if run not in latest} - {None}
    if runs is None:
        jobs = (job for run in latest for job in client.pages(f"actions/runs/{run['id']}/jobs", "jobs"))
        reports = [_report(job, "job") for job in jobs]
    else:
        current = (run for run in runs if (run.get("check_suite") or {}).get("id") not in superseded)
        reports = [_report(run, "job" if _by_actions(run) else "check") for run in current]
    # A workflow knows of jobs that it has yet to create, and can fail before it has any.
    shown = {Verdict.PASSED, *(report.check.verdict for report in reports if report.kind == "job")}
    reports += [report for run in latest if (report := _report(run, "workflow")).check.verdict not in shown]
    for status in statuses_of(client, commit):
        if status["context"] != CONTEXT:
            verdict = VERDICTS.get(status["state"], Verdict.BROKEN)
            check = Check(name=status["context"], verdict=verdict, url=_link(status["target_url"]))
            reports.append(Report(check, "status", status))
    return Ci(sorted(reports, key=lambda report: report.check.name), UNSEEN if runs is None else "")


def statuses_of(client: Client, commit: str) -> list[Any]:
    """The newest of each context. Their combined state is no use: it is pending when there are none."""
    return list(client.pages(f"commits/{commit}/status", "statuses"))


def _report(run: Any, kind: str) -> Report:
    verdict = VERDICTS.get(run["conclusion"], Verdict.BROKEN) if run["status"] == "completed" else Verdict.PENDING
    return Report(Check(name=run.get("name") or "A workflow", verdict=verdict, url=_link(run["html_url"])), kind, run)


def _by_actions(run: Any) -> bool:
    return bool((run.get("app") or {}).get("slug") == "github-actions")


def _link(url: str | None) -> str:
    """Whoever reports a result chooses its address, and a page makes a link of it."""
    return url if url and url.startswith(("https://", "http://")) else ""
