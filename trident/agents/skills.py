"""The skills that an admin names.

A CLI's own loader would take a repository's skills along with them, so the prompt lists them instead, and the agent
reads the ones that it needs.
"""

import re
from pathlib import Path

from trident.agents.protocol import Profile

FRONT_MATTER = re.compile(r"---\n(.*?)\n---", re.DOTALL)
MAX_DESCRIPTION = 2000
INTRODUCTION = (
    "## Skills\n\nWhen one of these skills fits your task, read its file and follow it. "
    "The paths in a skill are relative to its folder."
)


def with_skills(prompt: str, profile: Profile) -> str:
    if not profile.skills:
        return prompt
    return "\n\n".join([prompt.rstrip(), INTRODUCTION, *map(_entry, profile.skills)]) + "\n"


def _entry(folder: Path) -> str:
    path = folder / "SKILL.md"
    try:
        described = FRONT_MATTER.match(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError:
        described = None  # The room refuses a folder that has gone, and names it.
    return f"File: {path}\n{described[1][:MAX_DESCRIPTION] if described else ''}".rstrip()
