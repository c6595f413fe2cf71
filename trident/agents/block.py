"""The five parts of a brief, as an agent writes them. The model reads these descriptions."""

from collections import Counter
from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

MAX_ITEMS = 200

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class BlockGap(BaseModel):
    id: str = Field(pattern=r"^G[1-9][0-9]{0,2}$", description='"G1", "G2" and so on.')
    text: Words = Field(description="One difference between the spec and the current behaviour, in a sentence.")


class BlockFix(BaseModel):
    id: str = Field(pattern=r"^F[1-9][0-9]{0,2}$", description='"F1", "F2" and so on.')
    text: Words = Field(description="One change in behaviour, exact enough that a test could show it.")
    gaps: list[str] = Field(description="The ids of the gaps that it closes.")


class BlockDeferral(BaseModel):
    id: str = Field(pattern=r"^O[1-9][0-9]{0,2}$", description='"O1", "O2" and so on.')
    text: Words = Field(description="Something nearby that this work leaves as it is.")
    gaps: list[str] = Field(description="The ids of the gaps that it defers. May be empty.")


class Block(BaseModel):
    spec: Words = Field(description="What should be true.")
    current: Words = Field(description="What the code does now, citing its files in backticks, such as `a/b.py:12`.")
    gaps: list[BlockGap] = Field(description="Each must be closed by a fix or else deferred, never both.")
    fixes: list[BlockFix] = Field(description="The whole of the work.")
    out_of_scope: list[BlockDeferral] = Field(description="May be empty.")

    @model_validator(mode="after")
    def _accounts_for_every_gap(self) -> Self:
        ids = [
            *(gap.id for gap in self.gaps),
            *(fix.id for fix in self.fixes),
            *(each.id for each in self.out_of_scope),
        ]
        if not self.gaps or not self.fixes or len(ids) > MAX_ITEMS:
            raise ValueError(f"a contract needs a gap and a fix, and has at most {MAX_ITEMS} items")
        gaps = {gap.id for gap in self.gaps}
        fixed = {gap for fix in self.fixes for gap in fix.gaps}
        deferred = {gap for each in self.out_of_scope for gap in each.gaps}
        for wrong, problem in (
            ({name for name, count in Counter(ids).items() if count > 1}, "used twice"),
            ((fixed | deferred) - gaps, "not a gap"),
            (gaps - fixed - deferred, "neither fixed nor deferred"),
            (fixed & deferred, "both fixed and deferred"),
        ):
            if wrong:
                raise ValueError(f"{', '.join(sorted(wrong))}: {problem}")
        return self
