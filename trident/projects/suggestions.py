"""Commands that a project could use, judged by the files on its target branch."""

from django.core.exceptions import ValidationError

from trident.projects.models import Project
from trident.projects.settings import Policy
from trident.proofs.suggest import Suggestion, suggest


def suggestions_for(project: Project) -> list[Suggestion]:
    """For `test_one`, while the project has none."""
    try:
        commands = Policy.at(project.mirror, project.tip).under(project.settings)
    except ValidationError:  # The settings page must still open.
        return []
    said = "\n".join([commands.setup or "", *(commands.checks or {}).values()])
    return [] if commands.test_one else suggest(project.mirror, project.tip, said)
