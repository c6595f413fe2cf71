"""Text that leaves Trident says nothing of where things are on its host."""

import re
from pathlib import Path

from django.conf import settings

from trident.projects.models import Project


def without_host_paths(text: str, project: Project) -> str:
    """A room hides the host, but toolchains keep their paths there, and people paste tracebacks into briefs."""
    source = project.source.removeprefix("file://").rstrip("/")
    names = {str(Path.home()): "~", source: ".", str(settings.TRIDENT_HOME.root): "$TRIDENT_HOME"}
    for path in sorted((path for path in names if path.startswith("/") and path != "/"), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.~-]){re.escape(path)}(?![\w-]|\.\w)", names[path], text)
    return text
