"""What a job that is not a run needs of the repository."""

from collections.abc import Iterable

from trident.jobs.waiting import Stuck
from trident.pipeline.briefing import instructions_at
from trident.projects.models import Project
from trident.projects.settings import Policy


def tip_of(project: Project, branch: str) -> str:
    if tip := project.remote.tips(branch).get(branch):
        return tip
    raise Stuck("target", f"The branch {branch} is gone from {project.source}. Put it back, then retry.")


def rules_at(project: Project, commit: str, paths: Iterable[str] = ()) -> dict[str, object]:
    """The facts of base.md. `commit` is on the target branch."""
    policy = Policy.at(project.mirror, commit).under(project.settings)
    rules = policy.house_rules
    return {
        "house_rules": rules if isinstance(rules, str) else [f"- {rule}" for rule in rules],
        "instructions": instructions_at(project.mirror, commit, paths),
        "setup": policy.setup,
        "checks": [f"{name}: {command}" for name, command in (policy.checks or {}).items()],
    }
