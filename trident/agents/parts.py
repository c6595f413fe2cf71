"""A plan that may split its contract. The model reads these docstrings and descriptions."""

from typing import Any, Self

from pydantic import ConfigDict, Field, ValidationInfo, model_validator

from trident.agents.block import Block, Words
from trident.agents.schemas import PlanResult

MAX_PARTS = 8


class Part(Block):
    """A contract of its own, which can be built, reviewed and merged without the parts after it."""

    title: Words = Field(max_length=200, description="The part in a few words, as a commit's subject would say it.")
    covers: list[str] = Field(description='The ids of the original contract\'s fixes that it meets, such as "F1".')
    after: list[int] = Field(default=[], description="The earlier parts whose work it needs, counted from 1.")


class PlanOrSplit(PlanResult):
    """A plan for a person to approve, the questions that they must answer first, or a split into smaller contracts."""

    model_config = ConfigDict(title="PlanResult")

    split: list[Part] = Field(
        default=[],
        description=f"Usually empty. Two to {MAX_PARTS} smaller contracts that together cover every fix, when the work "
        "is too large to build and review as one change. Then give no steps. It needs a person's approval.",
    )

    @model_validator(mode="before")
    @classmethod
    def _parts_are_the_steps(cls, data: Any) -> Any:
        """So that whatever shows a plan shows a split too."""
        if not (isinstance(data, dict) and isinstance(parts := data.get("split"), list) and parts):
            return data
        steps: list[dict[str, Any]] = [
            {"text": f"A run of its own: {part.get('title')}", "fixes": part.get("covers"), "files": []}
            for part in parts
            if isinstance(part, dict)
        ]
        return data | {"steps": steps, "contract": None, "untested": []}

    @model_validator(mode="after")
    def _covers_every_fix(self, info: ValidationInfo) -> Self:
        if not self.split:
            return self
        if not 2 <= len(self.split) <= MAX_PARTS:
            raise ValueError(f"a split has 2 to {MAX_PARTS} parts")
        fixes = set(info.context or ())
        if missing := sorted(fixes - {fix for part in self.split for fix in part.covers}):
            raise ValueError(f"no part covers {', '.join(missing)}")
        for number, part in enumerate(self.split, 1):
            if not part.covers:
                raise ValueError(f"part {number} covers no fix")
            if len(fixes) > 1 and fixes <= set(part.covers):
                raise ValueError(f"part {number} covers every fix, so it is no smaller")
            if any(not 1 <= earlier < number for earlier in part.after):
                raise ValueError(f"part {number} can come only after the parts before it")
        return self
