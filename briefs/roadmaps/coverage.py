"""How each section of a spec stands."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from briefs.roadmaps.models import Milestone, Roadmap
from briefs.roadmaps.spec import Spec
from trident.api.route import Answer

SectionState = Literal["merged", "under_way", "planned", "present", "no_work", "uncovered"]


class CoveredSection(Answer):
    id: str
    key: str
    heading: str
    level: int
    line: int
    state: SectionState = Field(description="`present` and `no_work` are the planner's word, which no check has shown.")
    changed: bool = Field(description="It is new or reads differently since milestones were last planned.")
    milestones: list[int]
    reason: str


def coverage(roadmap: Roadmap, spec: Spec, milestones: Sequence[Milestone]) -> list[CoveredSection]:
    """A milestone covers only the words that it was planned from, and nothing once its work has been reverted."""
    covering = defaultdict[str, list[Milestone]](list)
    for milestone in milestones:
        for section in [] if milestone.reverted else spec.claimed(milestone.sections):
            covering[section.key].append(milestone)
    planned, found = set(roadmap.planned_from), []
    for section in spec.sections:
        by = covering[section.key]
        exempt = {} if by else roadmap.exempt.get(section.digest, {})
        found.append(
            CoveredSection(
                **{name: getattr(section, name) for name in ("id", "key", "heading", "level", "line")},
                state=_state(by) if by else exempt.get("state", "uncovered"),
                changed=bool(planned) and not by and section.digest not in planned,
                milestones=[each.number for each in by],
                reason=exempt.get("reason", ""),
            )
        )
    return found


def _state(milestones: Sequence[Milestone]) -> SectionState:
    if all(each.accepted for each in milestones):
        return "merged"
    return "under_way" if any(each.accepted or each.runs for each in milestones) else "planned"
