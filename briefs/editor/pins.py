"""A spec quote as it stands in SPEC: the quoted words, and a last line that says where they are from.

> Totals are rounded once.
>
> — `docs/spec.md` § 4.2 Rounding @ 5d20f7b1c2d3
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pydantic import computed_field

from briefs.block.lines import split
from briefs.grounding import Quote, Repository
from briefs.grounding.sections import slug
from briefs.templatetags.markdown import markdown
from trident.pipeline.contract import Contract, Frozen
from trident.projects.models import Project

MAX_CHECKED = 20

_SOURCE = re.compile(r"— `(?P<path>.{1,1000}?)` § (?P<heading>.{1,300}) @ (?P<commit>[0-9a-f]{7,64})")


class Pin(Frozen):
    path: str
    heading: str
    commit: str
    words: str

    @classmethod
    def of(cls, quote: Quote) -> "Pin":
        return cls(path=quote.path, heading=_clean(quote.heading), commit=quote.commit[:12], words=_clean(quote.text))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def html(self) -> str:
        return str(markdown(self.words))

    def as_text(self) -> str:
        lines = [*self.words.split("\n"), "", f"— `{self.path}` § {self.heading} @ {self.commit}"]
        return "\n".join(f"> {line}".rstrip() for line in lines)


@dataclass(frozen=True)
class Standing:
    """What has become of a pin. `current` is its section as that stands now."""

    pin: Pin
    state: Literal["same", "changed", "gone"]
    current: Pin | None

    @property
    def path(self) -> str:
        return self.pin.path

    @property
    def heading(self) -> str:
        return self.pin.heading


def passages(spec: str) -> Iterator[str | Pin]:
    """The pins of a SPEC and the writer's own words around them, in order."""
    own: list[str] = []
    for is_quoted, group in groupby(spec.split("\n"), lambda line: line == ">" or line.startswith("> ")):
        lines, start = list(group), 0
        for end, line in enumerate(lines if is_quoted else []):
            if source := _SOURCE.fullmatch(line[2:]):
                if words := "\n".join(own).strip("\n"):
                    yield words
                yield Pin(words="\n".join(each[2:] for each in lines[start:end]).strip("\n"), **source.groupdict())
                own, start = [], end + 1
        own += lines[start:]
    if words := "\n".join(own).strip("\n"):
        yield words


def pins_in(spec: str) -> list[Pin]:
    return [passage for passage in passages(spec) if isinstance(passage, Pin)]


def standings(repository: Repository, spec: str) -> list[Standing]:
    return [_standing(repository, pin) for pin in pins_in(spec)[:MAX_CHECKED]]


def changed_quotes(project: Project, contract: Contract) -> list[Standing]:
    """The quotes whose section is `changed` or `gone` at the project's last known tip."""
    found = standings(Repository(project.mirror, project.tip), contract.spec) if project.tip else []
    return [standing for standing in found if standing.state != "same"]


def _standing(repository: Repository, pin: Pin) -> Standing:
    namesakes = [section for section in repository.sections(pin.path) if slug(section.heading) == slug(pin.heading)]
    if any(_clean(section.text) == pin.words for section in namesakes):
        return Standing(pin, "same", pin)
    # Among several sections of one name, only the wording can tell which is meant.
    key = namesakes[0].key if len(namesakes) == 1 else ""
    status = repository.status(Quote(path=pin.path, key=key, heading=pin.heading, commit=pin.commit, text=pin.words))
    return Standing(pin, status.state, Pin.of(status.current) if status.current else None)


def _clean(text: str) -> str:
    """As the parser will read it."""
    return "\n".join(line.text for line in split(text)[0])
