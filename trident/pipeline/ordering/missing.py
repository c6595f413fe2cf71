"""A predecessor has merged, and yet the target branch lacks its work."""

import re
from collections.abc import Iterator, Mapping

from trident.jobs.models import Action, Decision
from trident.jobs.waiting import ask
from trident.pipeline.models import Run
from trident.pipeline.ordering.dependencies import Predecessors
from trident.vcs.git import text

# What `git revert` writes.
REVERTS = "This reverts commit"


def ask_if_work_is_missing(run: Run, predecessors: Predecessors, target: str) -> None:
    """A person is asked once about each."""
    for number, fate in _fates(run, predecessors, target) if predecessors.runs else ():
        summary = (
            f"This comes after run {number}, which {fate}, so {run.project.base} may lack its work. "
            "A retry lands this without it, if the checks pass."
        )
        subject = {"cause": "predecessor", "summary": summary, "detail": ""}
        if subject not in run.decisions.filter(action=Action.RETRY).values_list("subject", flat=True):
            ask(run, Decision.Kind.STUCK, subject)


def _fates(run: Run, predecessors: Predecessors, target: str) -> Iterator[tuple[int, str]]:
    within, landed = {run.project.base, *(each.branch for each in predecessors.runs)}, []
    for each in predecessors.runs:
        branch = each.pull.get("target") or run.project.base  # A person can merge a pull request into any branch.
        if branch in within or run.project.mirror.contains(target, each.merge_commit):
            landed.append(each)
        else:
            yield each.pk, f"was merged into {branch}"
    commits = [each.merge_commit for each in landed]
    reverts = _reverts(run, commits, target) if landed else {}
    for each in landed:
        # A run that comes after the revert too was meant to.
        if (revert := _undone_by(each.merge_commit, reverts)) and revert not in commits:
            yield each.pk, f"was reverted by {revert[:12]}"


def _reverts(run: Run, commits: list[str], target: str) -> dict[str, list[str]]:
    """By each commit that is a revert, Trident's or a person's, what it takes back."""
    mirror = run.project.mirror
    # There is none if the target's history was replaced.
    oldest = text(mirror.run("merge-base", "--octopus", target, *commits, allow=(0, 1)).stdout).strip()
    log = mirror.run("log", "-z", f"--grep={REVERTS}", "--format=%H %B", f"{oldest}..{target}" if oldest else target)
    entries = (entry.partition(" ") for entry in text(log.stdout).split("\0")[:-1])
    found = {commit: re.findall(rf"{REVERTS} ([0-9a-f]{{40,64}})", message) for commit, _, message in entries}
    own = Run.objects.filter(project=run.project_id, reverts__isnull=False).exclude(merge_commit="")
    return found | {commit: [undone] for commit, undone in own.values_list("merge_commit", "reverts__merge_commit")}


def _undone_by(commit: str, reverts: Mapping[str, list[str]]) -> str:
    """A revert that was itself reverted undoes nothing."""
    return next((each for each, undone in reverts.items() if commit in undone and not _undone_by(each, reverts)), "")
