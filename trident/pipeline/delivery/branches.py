"""A run against the remote's two branches: the target, and its own."""

import secrets
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from django.utils.text import slugify

from trident.jobs.state import change
from trident.jobs.target import tips_with_target
from trident.pipeline.delivery.offers import noted
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.table import Outcome, Step
from trident.projects.settings import Policy
from trident.supplies.known import secrets_of
from trident.vcs.conflicts import keep_sides
from trident.vcs.mirror import Merge

MAX_SLUG_BYTES = 60


@dataclass(frozen=True)
class Footing:
    """What a run's work stands on. See the fields of Run that have these names."""

    start: str
    policy: str
    stands_on: dict[str, str] = field(default_factory=dict)

    def fields(self, run: Run) -> dict[str, Any]:
        body = Policy.at(run.project.mirror, self.policy).model_dump()
        return {"start": self.start, "policy": self.policy, "policy_body": body, "stands_on": self.stands_on}


def look(run: Run) -> tuple[str, str]:
    """The tips of the target branch and of the run's own, which is "" while the remote has none."""
    tips = tips_with_target(run.project, run.branch)
    return tips[run.project.base], tips.get(run.branch, "")


def catch_up(run: Run) -> None:
    """Until a run has work of its own, it starts from the target branch as it is now."""
    if run.head != run.start or (run.start and run.has_unsaved_edits):
        return
    # The name is recorded long before the first push, so a push repeated after a crash finds the first one.
    target, branch = (look(run)[0], run.branch) if run.branch else _look_and_name(run)
    if target != run.start:
        with change(run, "based", {"commit": target}, head=target, branch=branch, **_based_on(run, target)):
            pass


def reverted(run: Run, commit: str) -> Result:
    """The run's work is the reverse of `commit`."""
    mirror = run.project.mirror
    before = f"{commit}~{_commits_added(run.reverts) if run.reverts else 1}^{{tree}}"
    merge = mirror.replay(commit, mirror.commit(before, [commit], "Revert", scratch=True), run.start)
    title = secrets_of(run.project).mask(run.title)
    head = mirror.commit(merge.tree, [run.start], run.project.remote.defused(f"{title}\n"))
    mirror.keep(f"refs/merges/{head}", head)
    return _merged({"head": head, "conflicts": merge.conflicts})


def _commits_added(merged: Run) -> int:
    """One, unless the remote rebased the branch, which keeps each commit's subject and the time of its writing."""
    mirror, head = merged.project.mirror, merged.pull.get("head")
    if not head or not mirror.resolve(f"{head}^{{commit}}"):
        return 1
    log = ("log", "--format=%at %s")
    own = set(mirror.run(*log, "--no-merges", f"{merged.start}..{head}").stdout.splitlines())
    on_target = mirror.run(*log, "--first-parent", f"{merged.start}..{merged.merge_commit}").stdout.splitlines()
    return max(len(list(takewhile(own.__contains__, on_target))), 1)


def _look_and_name(run: Run) -> tuple[str, str]:
    """The target's tip, and a name for the run's branch that the remote has free."""
    title = secrets_of(run.project).mask(run.title)
    slug = slugify(title, allow_unicode=True).encode()[:MAX_SLUG_BYTES].decode(errors="ignore").strip("-_")
    stem = f"{run.pk}-{slug}".rstrip("-")
    tips = tips_with_target(run.project, "trident", f"trident/{stem}")
    # A branch named just `trident` rules out every name beneath it. Another instance may have used the number.
    is_free = not tips.keys() & {"trident", f"trident/{stem}"}
    return tips[run.project.base], f"trident/{stem}" if is_free else f"trident-{stem}-{secrets.token_hex(3)}"


def restack(run: Run, onto: str | Footing, merge: Merge) -> Result:
    """Put the run's work on a commit of the target branch, or on other runs' work."""
    mirror, footing = run.project.mirror, onto if isinstance(onto, Footing) else Footing(onto, onto)
    name = f"the work of run {' and '.join(footing.stands_on)}" if footing.stands_on else run.project.base
    head = mirror.commit(merge.tree, [run.head, footing.start], f"Merge {name}\n")
    mirror.keep(f"refs/merges/{head}", head)
    keep_sides(mirror, head, merge)
    # Conflicts that Forge has not seen yet are still in the files.
    conflicts = sorted({*run.conflicts, *merge.conflicts}) if run.step == Step.BUILD else merge.conflicts
    return _merged({"head": head, "conflicts": conflicts, **footing.fields(run)})


def take_in(run: Run, target: str, theirs: str) -> Result:
    """Someone else moved or deleted the run's branch. Nothing of theirs is overwritten, and any approval is void."""
    mirror, head, conflicts = run.project.mirror, run.head, []
    if theirs and (run.head == run.pushed or mirror.contains(theirs, run.head)):
        head = theirs
    elif theirs and not mirror.contains(run.head, theirs):
        merge = mirror.merge(run.head, theirs)
        head, conflicts = mirror.commit(merge.tree, [run.head, theirs], f"Merge {run.branch}\n"), merge.conflicts
        keep_sides(mirror, head, merge)
    mirror.keep(f"refs/merges/{head}", head)
    fields: dict[str, Any] = {"head": head, "pushed": theirs, "conflicts": conflicts, "look_again": False}
    fields["has_pushed_work"] = run.has_pushed_work or head != run.head
    if theirs:
        fields |= noted(run, f"Someone pushed {theirs} to the branch, and it was taken in.")
    # They may have merged the target in, or rebased on it. Its commits are not part of the run's diff.
    base = mirror.merge_base(head, target)
    if base and base != run.start and (mirror.contains(base, run.start) or not mirror.contains(head, run.start)):
        fields |= _based_on(run, base)
    return _merged(fields)


def _merged(fields: dict[str, Any]) -> Result:
    """Conflicts always go to Forge, since only some kinds leave markers that a check could find."""
    return Result(Outcome.CONFLICTED if fields["conflicts"] else Outcome.MOVED, fields=fields)


def _based_on(run: Run, commit: str) -> dict[str, Any]:
    return Footing(commit, commit).fields(run)
