"""Risk flags. A run with one always waits for a person to merge it."""

import re
from collections.abc import Sequence
from typing import TypedDict

from trident.pipeline.models import Run
from trident.vcs.mirror import Change


class Flag(TypedDict):
    kind: str
    text: str
    paths: list[str]


CI, NO_CHECKS = "ci", "no_checks"

# For each kind of flag, what a person is told and the paths that raise it.
BY_PATH = {
    CI: (
        "Changes the CI configuration, so the branch is not pushed before a person approves it.",
        r"\A(\.github/(workflows|actions)|\.(gitea|forgejo)/workflows|\.circleci|\.buildkite|\.woodpecker|\.gitlab/ci)/"
        r"|(\A|/)(Jenkinsfile|(.*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|azure-pipelines"
        r"|bitbucket-pipelines|cloudbuild)\.ya?ml)\Z",
    ),
    "test_configuration": (
        "Changes a file that decides how the checks run.",
        r"(\A|/)(trident\.toml|conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml"
        r"|(site|user)customize\.py|package\.json|\.mocharc\.\w+|(jest|vite|vitest|playwright|karma)\.conf(ig)?\.\w+"
        r"|(GNUm|M|m)akefile|[jJ]ustfile|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|\.rspec|phpunit\.xml(\.dist)?)\Z",
    ),
    "instructions": (
        "Changes the instructions that agents are given.",
        r"(\A|/)((CLAUDE|AGENTS)\.md\Z|\.(claude|codex|agents)/)",
    ),
}


def flags_of(run: Run, changes: Sequence[Change]) -> list[Flag]:
    flags = [
        Flag(kind=kind, text=text, paths=paths)
        for kind, (text, pattern) in BY_PATH.items()
        if (paths := [change.path for change in changes if re.search(pattern, change.path)])
    ]
    if not run.commands.checks:
        flags.append(Flag(kind=NO_CHECKS, text="The project has no checks, so nothing ran this change.", paths=[]))
    if run.round > 1 and run.reviews.filter(version=run.version_id, commit=run.head, passed=False).exists():
        text = "A reviewer objected to this very commit. Forge changed nothing, and it passed a second review."
        flags.append(Flag(kind="disputed", text=text, paths=[]))
    return flags
