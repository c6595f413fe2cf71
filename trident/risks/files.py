"""Risks that a file's name, place or size shows."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from trident.risks.dependencies import LOCK_FILES, reader_of
from trident.risks.diff import Diff, File
from trident.risks.flag import Place, place
from trident.risks.manifests import Unreadable, changed_keys
from trident.vcs.patterns import Patterns

CI = re.compile(
    r"\A(\.github/(workflows|actions)|\.(gitea|forgejo)/workflows|\.circleci|\.buildkite|\.woodpecker|\.gitlab/ci)/"
    r"|(\A|/)(Jenkinsfile|([^/]*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|azure-pipelines"
    r"|bitbucket-pipelines|cloudbuild)\.ya?ml)\Z"
)
INSTRUCTIONS = re.compile(
    r"(\A|/)((CLAUDE|AGENTS|GEMINI|QWEN)(\.local|\.override)?\.md\Z|\.(claude|codex|agents|gemini|cursor|opencode)/"
    r"|(\.cursorrules|\.windsurfrules|\.mcp\.json|opencode\.jsonc?|copilot-instructions\.md)\Z)"
)
MIGRATION = re.compile(r"(\A|/)([Mm]igrations|db/migrat(e|ion)|alembic/versions|db/changelog)/(?!.*__init__\.py\Z)")
LEFTOVER = re.compile(r"(\.(orig|rej|bak|swp|swo|pyc)|~|(\A|/)(\.DS_Store|Thumbs\.db|nohup\.out|\.env(\.local)?))\Z")
# These are fair as a test's data, or when the plan names them.
SCRATCH = re.compile(
    r"(?<!fixture)(?<!sample)\.(log|tmp|old|pid)\Z|\A\.?(tmp|temp|scratch)/|(\A|/)scratch(pad)?([-_.][^/]*)?\Z"
    r"|\A((debug[-_]\w+|tmp|temp|repro|reproduce)([-_]\w+)?\.(txt|md|json|py|js|sh)|(\w+[-_])?(output|results)\.txt"
    r"|([\w-]+[-_])?(notes?|plan|todo|summary|progress|findings)\.(md|txt))\Z",
    re.IGNORECASE,
)
LARGE_BYTES = 500_000
# Folders in which each entry is a project of its own.
WORKSPACES = {"packages", "apps", "crates", "services"}
# However near they are, more unplanned files than this, and than twice the plan, make another change.
MAX_UNPLANNED = 8


def matching(diff: Diff, pattern: re.Pattern[str]) -> Iterator[Place]:
    return (file.first_change() for file in diff if any(map(pattern.search, file.paths)))


def instructions(diff: Diff) -> Iterator[Place]:
    yield from matching(diff, INSTRUCTIONS)
    for file in diff:
        with suppress(Unreadable):  # Such a file is flagged as configuration.
            if file.path == "trident.toml" and ("house_rules",) in changed_keys(file.old, file.new):
                yield file.mention("house_rules", "House rules")


def migrations(diff: Diff) -> Iterator[Place]:
    return matching([file for file in diff if not (file.is_test or file.is_docs)], MIGRATION)


def protected(diff: Diff, lists: Sequence[Sequence[str]]) -> Iterator[Place]:
    """Each list is read by itself, so that a `!` in one takes nothing from another."""
    chosen = list(map(Patterns, lists))
    return (file.first_change() for file in diff if any(patterns.cover(file.paths) for patterns in chosen))


def large_or_binary(diff: Diff) -> Iterator[Place]:
    for file in diff:
        if file.is_binary and file.new.blob:
            yield place(file.path, note="Binary, or too large to read")
        elif file.name not in LOCK_FILES and (size := sum(map(len, file.new.changed.values()))) > LARGE_BYTES:
            yield file.first_change(f"Adds {size // 1000:,} kB")


def strays(diff: Diff, planned: Sequence[str], contract: str) -> Iterator[Place]:
    names = _tidied(planned)
    for file in diff:
        is_suspect = LEFTOVER.search(file.path) or (SCRATCH.search(file.path) and not file.is_test)
        if is_suspect and file.is_new and file.path not in names and file.name not in contract:
            yield file.first_change()


def outside_the_plan(diff: Diff, planned: Sequence[str]) -> Iterator[Place]:
    if not (names := _tidied(planned)):
        return
    # A name may be a folder, or have a wildcard in it.
    folders = {posixpath.dirname(name.partition("*")[0]) if "*" in name else name for name in names}
    areas = {_area(name) for name in names} | {_area(f"{folder}/file") for folder in folders}
    within = tuple(f"{folder}/" for folder in folders)
    unplanned = [
        file for file in diff if not (_goes_with_any_change(file) or file.paths & names or file.path.startswith(within))
    ]
    too_many = len(unplanned) > max(MAX_UNPLANNED, 2 * len(names))
    for file in unplanned:
        if too_many or not areas.issuperset(map(_area, file.paths)):
            yield file.first_change()


def _goes_with_any_change(file: File) -> bool:
    is_bookkeeping = (
        file.name in LOCK_FILES or file.name == ".gitignore" or file.path.startswith(("docs/", ".changeset/"))
    )
    return file.is_test or file.is_docs or is_bookkeeping or bool(reader_of(file.path))


def _tidied(planned: Sequence[str]) -> set[str]:
    """A planner may add a remark or a line number to a name."""
    names = (re.split(r" \(|:\d|::", name.strip().strip("`"))[0] for name in planned)
    return {posixpath.normpath(name).lstrip("/") for name in names if name} - {"."}


def _area(path: str) -> tuple[str, ...]:
    folders = path.split("/")[:-1]
    return tuple(folders[: 2 if folders and folders[0] in WORKSPACES else 1])
