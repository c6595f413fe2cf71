"""A project's target branch as it is now. A renamed default branch is followed."""

from trident.jobs.waiting import Stuck
from trident.projects.actions import follow_rename, note_tip
from trident.projects.models import Project


def target_tip(project: Project) -> str:
    return tips_with_target(project)[project.base]


def tips_with_target(project: Project, *branches: str) -> dict[str, str]:
    """The target's tip, and those of `branches` that exist, from one look at the remote."""
    base = project.base
    tips = project.remote.tips(base, *branches)
    if base not in tips:
        if follow_rename(project):
            return tips_with_target(project, *branches)
        raise Stuck("target", f"The target branch {base} is gone. Put it back, or name its successor in the settings.")
    note_tip(project, tips[base])
    return tips
