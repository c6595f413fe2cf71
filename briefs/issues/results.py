"""What triage returns. The model reads the docstrings and descriptions of these classes."""

import re
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from trident.agents.block import Block, Words
from trident.agents.schemas import PlanResult, Question

MAX_QUESTIONS = 3
# A second guard, after the form of a Fact, against a reporter being asked to decide.
ASKS_FOR_A_CHOICE = re.compile(
    r"\b(should|shall|ought|prefer\w*|acceptable|would you (like|rather|want)|do you (want|think|agree))\b", re.I
)


class Fact(BaseModel):
    about: Literal["steps", "input", "output", "version", "environment", "frequency"] = Field(
        description="What you lack: what they did, the data or file that they used, what they saw, which version, "
        "their system and settings, or how often and since when. Anything else is not for the reporter."
    )
    question: Words = Field(description="One polite question about what happened, with how to find the answer.")


class Parking(BaseModel):
    cause: Literal["duplicate", "dependency", "already_done", "not_a_change", "too_large"]
    issues: list[int] = Field(
        default=[], description="The issue that this repeats, or those that must be done first. Only from your list."
    )


class Proposal(PlanResult):
    """The contract that you drafted, and the plan that meets it."""

    title: Words = Field(description="The change in a few words, as a commit's subject would say it. No # or @.")
    contract: Block = Field(description="The whole contract. The builder sees this and the plan, never the issue.")
    questions: SkipJsonSchema[list[Question]] = Field(default=[], max_length=0)


class TriageResult(BaseModel):
    """Give exactly one of `park`, `facts`, `decisions` and `plan`."""

    summary: Words = Field(description="What you found in the code, and why this outcome, in two or three sentences.")
    park: Parking | None = Field(default=None, description="Why no work can start now. Usually null.")
    facts: list[Fact] = Field(default=[], description="At most three things that only the reporter can have seen.")
    decisions: list[Question] = Field(
        default=[], description="At most three questions of what the product should do. They go to the maintainers."
    )
    plan: Proposal | None = Field(default=None, description="Null unless the work can start as it is.")

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        """Where it has several, the most cautious stands."""
        choices = [fact for fact in self.facts if ASKS_FOR_A_CHOICE.search(fact.question)]
        facts = [fact for fact in self.facts if fact not in choices]
        decisions = [*self.decisions, *(Question(text=fact.question) for fact in choices)]
        self.facts = [] if self.park else facts[:MAX_QUESTIONS]
        self.decisions = [] if self.park or self.facts else decisions[:MAX_QUESTIONS]
        if self.park or self.facts or self.decisions:
            self.plan = None
        elif not self.plan:
            raise ValueError("give one of park, facts, decisions and plan")
        return self
