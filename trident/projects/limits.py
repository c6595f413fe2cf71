"""How much the agents may spend."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Limits(BaseModel):
    """A unit that is left out has no limit."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    usd: Annotated[float, Field(ge=0.01, le=10**7)] | None = None
    # Input and output. What is read from a cache is left out.
    tokens: Annotated[int, Field(ge=1, le=10**13)] | None = None
    # Of the agents' work. Those that work side by side count each in full.
    seconds: Annotated[int, Field(ge=1, le=10**9)] | None = None

    @property
    def amounts(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)


class Budgets(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    run: Limits = Limits()
    day: Limits = Limits()
    project: Limits = Limits()
