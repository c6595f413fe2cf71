"""A change that got past an objection, rather than mending it, waits for a person."""

from trident.pipeline.models import Run
from trident.pipeline.standing import overruled_in
from trident.risks.flag import Flag, flag


def review_flags(run: Run) -> list[Flag]:
    against = run.reviews.filter(version=run.version_id, passed=False).values_list("commit", "blockers")
    if not against:
        return []
    flags, overruled = [], overruled_in(run)
    if overruled:
        flags.append(flag("overruled", f"A person overruled the reviewers on {', '.join(overruled)}."))
    if any(commit == run.head and set(blockers) - set(overruled) for commit, blockers in against):
        text = "A reviewer objected to this very commit. Forge changed nothing, and it passed a second review."
        flags.append(flag("disputed", text))
    return flags
