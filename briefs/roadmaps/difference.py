"""A proposal, as the difference that it would make to the roadmap."""

from collections.abc import Sequence
from typing import Literal

from briefs.roadmaps.models import Milestone, Planning
from briefs.roadmaps.results import Check, Proposal, ProposedMilestone
from briefs.roadmaps.spec import Spec
from trident.api.route import Answer


class BriefText(Answer):
    title: str
    text: str


class MilestoneChange(Answer):
    change: Literal["added", "changed", "dropped"]
    name: str
    title: str
    # Its goal, or why it is dropped.
    text: str
    sections: list[str] = []
    after: list[str] = []
    checks: list[Check] = []
    checks_removed: list[Check] = []
    briefs: list[BriefText] = []
    briefs_archived: list[str] = []


class ExemptSection(Answer):
    heading: str
    state: Literal["present", "no_work"]
    reason: str


class Difference(Answer):
    id: int
    summary: str
    changes: list[MilestoneChange]
    exempt: list[ExemptSection]
    untouched: list[str]


def difference(job: Planning, milestones: Sequence[Milestone]) -> Difference:
    proposal, present = Proposal.model_validate(job.result), {each.name: each for each in milestones}
    headings = {each.id: each.heading for each in Spec(job.spec, job.spec_path).sections}
    changes = [_change(each, present.get(each.id), headings) for each in proposal.milestones]
    changes += [
        MilestoneChange(
            change="dropped", name=each.id, title=old.title, text=each.reason, briefs_archived=_unmerged(old)
        )
        for each in proposal.dropped
        if (old := present.get(each.id))
    ]
    return Difference(
        id=job.pk,
        summary=proposal.summary,
        changes=changes,
        exempt=[ExemptSection(heading=headings[each.section], **each.model_dump()) for each in proposal.exempt],
        untouched=[name for name in present if name not in {each.name for each in changes}],
    )


def _change(new: ProposedMilestone, old: Milestone | None, headings: dict[str, str]) -> MilestoneChange:
    had = [Check(**each) for each in old.checks] if old else []
    return MilestoneChange(
        change="changed" if old else "added",
        name=new.id,
        title=new.title,
        text=new.goal,
        sections=[headings[name] for name in new.sections],
        after=new.after,
        checks=new.checks,
        checks_removed=[each for each in had if each not in new.checks],
        briefs=[BriefText.model_validate(each) for each in new.briefs],
        briefs_archived=_unmerged(old) if old and new.briefs else [],
    )


def _unmerged(milestone: Milestone) -> list[str]:
    return [each.brief.title for each in milestone.work if not each.is_merged]
