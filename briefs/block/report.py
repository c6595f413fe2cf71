"""What a check finds: the briefs, and the problems that block or advise."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from trident.pipeline.contract import Contract

Level = Literal["error", "warning"]


class Part(StrEnum):
    """The five parts of the block, in their usual order. Each value is the contract's field."""

    SPEC = "spec"
    CURRENT = "current"
    GAP = "gaps"
    FIXES = "fixes"
    OUT_OF_SCOPE = "out_of_scope"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


@dataclass(frozen=True)
class Problem:
    """`brief` indexes `Report.briefs`, `part` is a contract's field, and `gap` is the gap that a link names."""

    level: Level
    line: int
    message: str
    code: str
    brief: int | None = None
    part: str | None = None
    item: str | None = None
    gap: str | None = None

    def __str__(self) -> str:
        return f"Line {self.line}: {self.message}"


@dataclass
class Findings:
    """Collects the problems of one brief."""

    brief: int
    problems: list[Problem] = field(default_factory=list)

    def error(self, code: str, line: int, message: str, **where: str | None) -> None:
        self.problems.append(Problem("error", line, message, code, self.brief, **where))

    def warn(self, code: str, line: int, message: str, **where: str | None) -> None:
        self.problems.append(Problem("warning", line, message, code, self.brief, **where))


@dataclass(frozen=True)
class Report:
    briefs: list[Contract]
    problems: list[Problem]

    @classmethod
    def refusal(cls, code: str, message: str, line: int = 1) -> "Report":
        return cls([], [Problem("error", line, message, code)])

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]

    @property
    def ok(self) -> bool:
        return bool(self.briefs) and not self.errors

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "briefs": [brief.model_dump(mode="json") for brief in self.briefs],
            "problems": [asdict(problem) for problem in self.problems],
        }


class BriefTooLarge(ValueError):
    """The text is over the size limit of a brief."""


class InvalidBrief(ValueError):
    """The text is not exactly one valid brief."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.level == "error")


def quoted(text: str) -> str:
    """The start of a person's text, for a message."""
    line = text.strip().partition("\n")[0]
    return f'"{line[:59]}…"' if len(line) > 60 else f'"{line}"'
