"""The result of aligning a batch. The model reads these docstrings and descriptions."""

from typing import Self

from pydantic import BaseModel, Field, ValidationInfo, model_validator

from trident.agents.block import Words


class Clash(BaseModel):
    runs: list[int] = Field(description="The numbers of the runs that it concerns.")
    text: Words = Field(description="What each of them asks for, in a sentence or two.")


class Contradiction(Clash):
    options: list[str] = Field(default=[], description="Ways to settle it, the one you recommend first.")


class Dependency(BaseModel):
    run: int = Field(description="The number of the run that must come later.")
    after: int = Field(description="The number of the run whose work it needs.")
    reason: Words = Field(description="What it needs from that run, in a sentence.")


class Shared(BaseModel):
    name: Words = Field(description="A function, type, table, route, setting or file that several runs rely on.")
    text: Words = Field(description="Its exact form and place, and which run creates it.")


class Alignment(BaseModel):
    """How the runs of a batch fit together."""

    summary: str = Field(default="", description="What the batch does as a whole, in a sentence or two.")
    contradictions: list[Contradiction] = Field(
        default=[], description="Contracts that cannot both be met. Any stops the batch until a person answers."
    )
    overlaps: list[Clash] = Field(default=[], description="Work that two runs would both do, and which should do it.")
    dependencies: list[Dependency] = Field(default=[], description="Only those that are not yet stated.")
    shared: list[Shared] = Field(default=[], description="The names and interfaces that every run is held to.")
    repairs: int | None = Field(
        default=None,
        description="Only if you were told of failing checks: the run whose contract is to repair them, if any.",
    )

    @model_validator(mode="after")
    def _names_known_runs(self, info: ValidationInfo) -> Self:
        named = {run for each in (*self.contradictions, *self.overlaps) for run in each.runs}
        named |= {run for each in self.dependencies for run in (each.run, each.after)}
        named |= set() if self.repairs is None else {self.repairs}
        # With nothing known, a stored result is being loaded again.
        if info.context is not None and (unknown := sorted(set(map(str, named)) - set(info.context))):
            raise ValueError(f"the batch has no run {', '.join(unknown)}")
        return self
