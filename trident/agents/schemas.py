"""The result of each role. The model reads the docstrings and descriptions of these classes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, Field, StrictBool, ValidationError, ValidationInfo, field_validator, model_validator

from trident.agents.block import Block
from trident.agents.text import shorten, storable

MAX_RESULT_BYTES = 256 * 1024
MAX_FINDINGS = 500
MAX_LINE = 2**31 - 1

Result = TypeVar("Result", bound=BaseModel)


class Malformed(ValueError):
    """An agent's answer is not a valid result, so it says nothing about the work."""


def _refuse_unknown(named: Iterable[str], known: Iterable[str] | None) -> None:
    # With nothing known, a stored result is being loaded again.
    if known is not None and (unknown := sorted(set(named) - set(known))):
        raise ValueError(f"the contract has no fix {', '.join(unknown)}")


class PlanStep(BaseModel):
    text: str = Field(description="What to change and how, in a sentence or two that a person can judge.")
    fixes: list[str] = Field(description='The ids of the fixes that this step serves, such as "F1". Only ids.')
    files: list[str] = Field(description="The files to change or create, as paths from the repository's root.")


class Question(BaseModel):
    text: str = Field(description="One question, clear to a person who has not read the code.")
    options: list[str] = Field(default=[], description="Likely answers, the one you recommend first. May be empty.")


class Untested(BaseModel):
    fix: str = Field(description='The id of the fix, such as "F1".')
    reason: str = Field(min_length=1, description="Why no test can fail without it, in one sentence.")


class PlanResult(BaseModel):
    """A plan for a person to approve, or the questions that they must answer before there can be one."""

    summary: str = Field(description="The approach and the reason for it, in two or three plain sentences.")
    steps: list[PlanStep] = Field(
        default=[], description="The work in order, covering every fix. Empty only if you ask questions."
    )
    risks: list[str] = Field(
        default=[], description="What could break or surprise, one sentence each. Empty if nothing stands out."
    )
    untested: list[Untested] = Field(
        default=[],
        description="The fixes that need no test because they change no behaviour, such as documentation or a pure "
        "refactoring. Every other fix must be proven by a test that fails without it. Usually empty.",
    )
    questions: list[Question] = Field(
        default=[],
        description="Only what neither the contract nor the code settles, and whose answer would change the plan. "
        "Any question stops the work until a person answers, so this is usually empty.",
    )
    commit_subject: str | None = Field(
        default=None,
        description="The first line of the merged commit, if `git log` or the project's rules show a convention, "
        "such as a prefix, that the contract's title does not follow. Otherwise null.",
    )
    contract: Block | None = Field(
        default=None,
        description="Usually null. A tighter contract, whole, when the one you were given is wrong about the code or "
        "too vague to build and test. Your steps then name its fixes. It needs a person's approval.",
    )

    @model_validator(mode="after")
    def _plans_or_asks(self, info: ValidationInfo) -> Self:
        if not self.steps and not self.questions:
            raise ValueError("a plan needs steps or questions")
        known = [fix.id for fix in self.contract.fixes] if self.contract else info.context
        _refuse_unknown((fix for step in self.steps for fix in step.fixes), known)
        _refuse_unknown((each.fix for each in self.untested), known)
        return self


class Proof(BaseModel):
    fix: str = Field(description='The id of the fix, such as "F1".')
    test: str = Field(
        description="A test that fails without this fix and passes with it, as the project's test runner names it, "
        'such as "tests/test_cart.py". A path or test id, not a command.'
    )


class Answer(BaseModel):
    finding: str = Field(description='The id of the open finding, such as "R1".')
    answer: Literal["fixed", "disputed"] = Field(
        description="fixed: you changed the code so that it no longer happens. disputed: you left the code, because "
        "the finding is wrong. If the reviewer then holds to it, the work stops until a person decides."
    )
    reason: str = Field(description="What you changed and where, or the evidence that the finding is wrong.")


class Reply(BaseModel):
    to: str = Field(description='The label of the comment, such as "P7".')
    text: str = Field(description="What you did about it, or why you did nothing. It is posted as your reply.")


class SpecChange(BaseModel):
    file: str = Field(description="The document's path from the repository's root.")
    before: str = Field(description="The passage to replace, copied exactly, and long enough to occur only once.")
    after: str = Field(description="The passage as it should read.")


class Amendment(BaseModel):
    reason: str = Field(description="What you found that makes the contract wrong, with the file and line.")
    contract: Block = Field(description="The whole contract as it should be. Keep every id and word that is right.")
    steps: list[PlanStep] = Field(
        default=[], description="The whole plan for the amended contract. Empty if the approved plan still serves."
    )
    spec_changes: list[SpecChange] = Field(
        default=[], description="If a document in the repository states what is wrong, the correction to it."
    )

    @model_validator(mode="after")
    def _plans_known_fixes(self) -> Self:
        _refuse_unknown((fix for step in self.steps for fix in step.fixes), [fix.id for fix in self.contract.fixes])
        return self


class BuildResult(BaseModel):
    """Your report on the changes that you left in the checkout."""

    summary: str = Field(
        description="What you changed and why, and what you ran to check it. Say plainly what is left undone."
    )
    proofs: list[Proof] = Field(default=[], description="One test for each fix. Leave out a fix that has none.")
    answers: list[Answer] = Field(default=[], description="One for each open finding. Empty if there are none.")
    replies: list[Reply] = Field(default=[], description="One for each open pull request comment. Usually empty.")
    amendment: Amendment | None = Field(
        default=None,
        description="Usually null. Only when the contract itself is wrong. It stops the work until a person decides.",
    )

    @model_validator(mode="after")
    def _proves_known_fixes(self, info: ValidationInfo) -> Self:
        if not self.amendment:
            _refuse_unknown((proof.fix for proof in self.proofs), info.context)
        return self


class Ruling(BaseModel):
    id: str = Field(description='The id of the fix, such as "F1".')
    met: StrictBool = Field(
        description="True only if you saw that the code does all that this fix asks. False sends the change back."
    )
    evidence: str = Field(
        description="What you saw: the file and line that meet the fix, or a command and its outcome, "
        "or exactly what is missing."
    )


class Verdict(BaseModel):
    met: StrictBool = Field(description="False sends the change back.")
    evidence: str = Field(description="What you saw, in a sentence or two, with the file and line.")


class Settled(BaseModel):
    finding: str = Field(description='The id of the earlier finding, such as "R1".')
    evidence: str = Field(description="What you saw that shows it to be put right, or to have been wrong.")


class Finding(BaseModel):
    kind: Literal["crash", "data_loss", "security", "conformance", "note"] = Field(
        description="crash: fails or hangs on input that can occur. data_loss: loses or corrupts data. "
        "security: opens a hole or leaks a secret. conformance: departs from the contract or the house rules. "
        "These four send the change back. note: anything else, such as style; it does not block."
    )
    file: str | None = Field(default=None, description="The path from the repository's root, or null if there is none.")
    line: int | None = Field(default=None, description="The line in the changed file, from 1, or null.")
    text: str = Field(description="What goes wrong, when it does, and what would put it right.")
    repeats: str | None = Field(
        default=None, description='The id of the earlier finding that this is, such as "R1". Null for a new one.'
    )

    @field_validator("line")
    @classmethod
    def _is_a_place(cls, line: int | None) -> int | None:
        # A line that cannot exist is no reason to lose the finding.
        return line if line is not None and 1 <= line <= MAX_LINE else None

    @property
    def blocks(self) -> bool:
        return self.kind != "note"


class ReviewResult(BaseModel):
    """Your review. The change passes only if every ruling is met and every finding is a note."""

    fixes: list[Ruling] = Field(description="Exactly one ruling for each fix in the contract, and no others.")
    scope: Verdict | None = Field(
        default=None,
        description="Met if the change builds nothing that is out of scope, or that no fix needs. Always rule.",
    )
    tests: Verdict | None = Field(
        default=None,
        description="Met if the change's tests exercise the real behaviour and not only its bookkeeping, such as a "
        "mock's calls or a flag being set. Null only if the change adds and alters no test.",
    )
    findings: list[Finding] = Field(description="The problems in this change, one each. Empty if you found none.")
    settled: list[Settled] = Field(default=[], description="The earlier findings that no longer stand.")
    summary: str = Field(default="", description="Your judgement in a sentence or two, for the person who merges.")

    @model_validator(mode="after")
    def _rules_on_every_fix_once(self, info: ValidationInfo) -> Self:
        rulings = Counter(ruling.id for ruling in self.fixes)
        _refuse_unknown(rulings, info.context)
        if repeated := [fix for fix, count in rulings.items() if count > 1]:
            raise ValueError(f"more than one ruling on {', '.join(repeated)}")
        if missing := [fix for fix in info.context or () if fix not in rulings]:
            raise ValueError(f"no ruling on {', '.join(missing)}")
        return self

    @field_validator("findings")
    @classmethod
    def _can_be_read(cls, findings: list[Finding]) -> list[Finding]:
        if len(findings) > MAX_FINDINGS:
            raise ValueError(f"a review holds at most {MAX_FINDINGS} findings")
        return findings

    @property
    def rulings(self) -> dict[str, Ruling | Verdict]:
        """By what each is about: a fix's id, "scope" or "tests"."""
        beyond = {"scope": self.scope, "tests": self.tests}
        return {ruling.id: ruling for ruling in self.fixes} | {about: each for about, each in beyond.items() if each}

    @property
    def passed(self) -> bool:
        return all(each.met for each in self.rulings.values()) and not any(each.blocks for each in self.findings)


def parse_result(schema: type[Result], data: object, fix_ids: Sequence[str]) -> Result:
    """Turns an agent's decoded JSON into a result that is safe to store, or raises Malformed."""
    if not isinstance(data, dict):
        raise Malformed("The result is not a JSON object.")
    try:
        if len(json.dumps(data, ensure_ascii=False).encode(errors="replace")) > MAX_RESULT_BYTES:
            raise Malformed(f"The result is over the limit of {MAX_RESULT_BYTES // 1024} KB.")
        return schema.model_validate(_storable(data), context=tuple(fix_ids))
    except RecursionError:
        raise Malformed("The result is nested too deeply.") from None
    except ValidationError as error:
        raise Malformed(f"The result is not valid: {_problems(error)}.") from None


def _storable(value: object) -> object:
    match value:
        case str():
            return storable(value)
        case list():
            return [_storable(item) for item in value]
        case dict():
            return {_storable(key): _storable(item) for key, item in value.items()}
    return value


def _problems(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:3]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(shorten(f"{place}: {message}" if place else message, 160))
    return "; ".join(problems)
