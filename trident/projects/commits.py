"""The settings that say how a project's commits are made."""

from email.utils import parseaddr
from typing import Annotated

from pydantic import AfterValidator, StringConstraints
from pydantic_core import PydanticCustomError

from trident.vcs.mirror import Committer

Line = Annotated[str, StringConstraints(max_length=1000, pattern=r"^[^\x00-\x1f]*$")]


def _names_the_title(pattern: str) -> str:
    if "{title}" not in pattern:
        raise PydanticCustomError("title", "The pattern must hold the word title in braces")
    return pattern


def _is_a_person(words: str) -> str:
    name, address = parseaddr(words)
    if not name or "@" not in address:
        raise PydanticCustomError("person", "Write a name and an address, such as Trident <trident@example.com>")
    return words


SubjectPattern = Annotated[Line, AfterValidator(_names_the_title)]
Person = Annotated[Line, AfterValidator(_is_a_person)]


def committer_of(person: str | None, key: str | None) -> Committer:
    return Committer(*parseaddr(person), key or "") if person else Committer(key=key or "")
