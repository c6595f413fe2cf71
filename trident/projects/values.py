"""The kinds of value that settings hold."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, Field, StringConstraints
from pydantic_core import PydanticCustomError


def _runs_something(command: str) -> str:
    if not re.search(r"^[ \t]*[^\s#]", command, re.MULTILINE):
        raise PydanticCustomError("blank", "A check needs a command, or it would always pass")
    return command


def _inside_the_checkout(folder: str) -> str:
    path = PurePosixPath(folder.strip())
    if path.is_absolute() or ".." in path.parts or (folder and not path.parts):
        raise PydanticCustomError("folder", "Name a folder inside the repository, such as test-results")
    return str(path) if folder else ""


def _path_pattern(pattern: str) -> str:
    tidied = re.sub(r"\A\./", "/", pattern.strip())
    with suppress(ValueError, re.error):
        if tidied.count("*") <= 6 and any(
            each.include is not None for each in GitIgnoreSpec.from_lines([tidied]).patterns
        ):
            return tidied
    raise PydanticCustomError("pattern", "Write a pattern as in .gitignore, with at most six *, such as billing/")


PathPattern = Annotated[str, StringConstraints(max_length=300), AfterValidator(_path_pattern)]
Command = Annotated[str, StringConstraints(max_length=10_000, pattern=r"^[^\x00]*$")]
CheckCommand = Annotated[Command, AfterValidator(_runs_something)]
CheckName = Annotated[str, StringConstraints(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]
Login = Annotated[str, StringConstraints(max_length=100, pattern=r"^[\w.-]+(\[bot\])?$")]
Gate = Literal["human", "auto"]
Seconds = Annotated[int, Field(ge=1, le=86_400)]
Checks = Annotated[dict[CheckName, CheckCommand], Field(max_length=50)]
Folder = Annotated[Command, AfterValidator(_inside_the_checkout)]
