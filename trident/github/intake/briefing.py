"""What a job that is not a run needs of the repository."""

from collections.abc import Iterable

from trident.pipeline.briefing import rules
from trident.projects.models import Project
from trident.projects.settings import Policy


def rules_at(project: Project, commit: str, paths: Iterable[str] = ()) -> dict[str, object]:
    """The facts of base.md. `commit` is on the target branch."""
    return rules(project.mirror, commit, Policy.at(project.mirror, commit).under(project.settings), paths)
