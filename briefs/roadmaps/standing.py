"""How a roadmap stands, as its page and the API tell it. All of it is derived from stored facts."""

from collections import Counter
from typing import Literal

from django.core.exceptions import ValidationError
from pydantic import Field

from briefs.roadmaps.coverage import CoveredSection, coverage
from briefs.roadmaps.difference import Difference, difference
from briefs.roadmaps.document import spec_seen
from briefs.roadmaps.models import Milestone, MilestoneJob, Piece, Planning, Roadmap
from briefs.roadmaps.results import Check
from briefs.roadmaps.spec import Spec, spec_of
from briefs.roadmaps.starting import seen_of
from trident.api.route import Answer
from trident.budgets.purses import of_budget
from trident.jobs.models import Decision, Job
from trident.pipeline.table import Step

MilestoneState = Literal[
    "planned", "waiting", "building", "checking", "reworking", "stuck", "paused", "complete", "reverted"
]
RoadmapState = Literal["planning", "proposed", "replan", "running", "complete", "waiting"]


class RoadmapCard(Answer):
    id: int
    kind: str
    cause: str
    summary: str


class AcceptanceResult(Answer):
    name: str
    command: str
    passed: bool
    second_try: bool
    status: int | None
    attempt: int
    commit: str


class MilestonePiece(Answer):
    id: int = Field(description="The brief's.")
    title: str
    text: str
    after: list[int]
    is_rework: bool
    run: int | None
    state: str = Field(description="`draft`, or else its run's.")

    @property
    def label(self) -> str:
        return dict(Step.choices).get(self.state, self.state.capitalize())


class MilestoneStanding(Answer):
    number: int
    title: str
    goal: str
    state: MilestoneState
    waiting_on: str
    decision: RoadmapCard | None
    after: list[int]
    sections: list[str]
    outdated: list[str] = Field(description="Its sections that have changed or gone since it was planned.")
    checks: list[Check]
    started_by: str
    results: list[AcceptanceResult]
    accepted: str = Field(description="The commit at which its checks passed.")
    briefs: list[MilestonePiece]
    batches: list[int]
    seen: str


class PlanningStanding(Answer):
    id: int
    state: str = Field(description="Its step while it is at work, then `cancelled` or its outcome.")
    doing: str
    summary: str
    decision: RoadmapCard | None


class SpecStanding(Answer):
    path: str
    in_repository: bool
    text: str
    house_rules: list[str]
    run: int | None = Field(description="The run that adds it to the repository.")
    problem: str
    seen: str


class RoadmapStanding(Answer):
    id: int
    project: str
    title: str
    state: RoadmapState
    seen: str = Field(description="Give it back to start the milestones as they are shown here.")
    budget: str
    spec: SpecStanding
    sections: list[CoveredSection]
    milestones: list[MilestoneStanding]
    planning: PlanningStanding | None
    proposal: Difference | None

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.state for each in self.sections))

    @property
    def startable(self) -> list[MilestoneStanding]:
        return [each for each in self.milestones if each.state in ("planned", "paused")]

    @property
    def is_started(self) -> bool:
        return any(each.state not in ("planned", "paused", "complete", "reverted") for each in self.milestones)


def standing_of(roadmap: Roadmap) -> RoadmapStanding:
    try:
        spec, problem = spec_of(roadmap), ""
    except ValidationError as error:
        spec, problem = Spec(""), error.messages[0]
    milestones, job = roadmap.read_milestones(), roadmap.planning
    shown, sections = [_milestone(each, spec) for each in milestones], coverage(roadmap, spec, milestones)
    return RoadmapStanding(
        id=roadmap.pk,
        project=roadmap.project.name,
        title=roadmap.title,
        state=_state(job, shown, sections),
        seen=seen_of(roadmap, milestones),
        budget=of_budget(roadmap.budget).standing if roadmap.budget else "",
        spec=SpecStanding(
            path=roadmap.path,
            in_repository=roadmap.reads_file,
            text=spec.text,
            house_rules=roadmap.house_rules,
            run=roadmap.document_run_id,
            problem=problem,
            seen=spec_seen(roadmap),
        ),
        sections=sections,
        milestones=shown,
        planning=_planning(job) if job else None,
        proposal=difference(job, milestones) if job and job.outcome == Planning.Outcome.PROPOSED else None,
    )


def _state(job: Planning | None, milestones: list[MilestoneStanding], sections: list[CoveredSection]) -> RoadmapState:
    if job and job.state == Job.State.ACTIVE:
        return "planning"
    if job and job.outcome == Planning.Outcome.PROPOSED:
        return "proposed"
    states = {each.state for each in milestones}
    if (
        any(each.changed and each.state == "uncovered" for each in sections)
        or any(each.outdated and not each.accepted for each in milestones)
        or any(each.decision and each.decision.cause == "replan" for each in milestones)
    ):
        return "replan"
    if states & {"building", "checking", "reworking"}:
        return "running"
    return "complete" if states == {"complete"} else "waiting"


def _planning(job: Planning) -> PlanningStanding:
    is_active = job.state == Job.State.ACTIVE
    return PlanningStanding(
        id=job.pk,
        state=job.step if is_active else job.outcome or "cancelled",
        doing=(_held(job) or str(Planning.Step(job.step).label)) if is_active else "",
        summary=job.result["summary"] if job.result else "",
        decision=_card(job),
    )


def _milestone(milestone: Milestone, spec: Spec) -> MilestoneStanding:
    job = milestone.job
    card, carried = _card(job) if job else None, spec.carried(milestone.sections)
    return MilestoneStanding(
        **{name: getattr(milestone, name) for name in ("number", "title", "goal", "after", "checks", "accepted")},
        state="stuck" if card else _milestone_state(milestone),
        waiting_on=_held(job) if job else "",
        decision=card,
        sections=[each.key for each in spec.sections if each.key in carried],
        outdated=spec.outdated(milestone.sections),
        started_by=job.started_by if job else "",
        results=job.results if job else [],
        briefs=[_piece(each) for each in milestone.work],
        batches=milestone.batches,
        seen=milestone.fingerprint,
    )


def _milestone_state(milestone: Milestone) -> MilestoneState:
    if milestone.accepted:
        return "reverted" if milestone.reverted else "complete"
    if (job := milestone.job) is None:
        return "planned"
    if job.state == Job.State.STOPPED:
        return "paused"
    if job.step != MilestoneJob.Step.BUILD:
        return "checking"
    if running := [each for each in milestone.work if each.is_running]:
        return "reworking" if running[-1].is_rework else "building"
    return "checking" if all(each.is_merged for each in milestone.work) else "waiting"


def _piece(piece: Piece) -> MilestonePiece:
    brief = piece.brief
    facts = {"id": brief.pk, "title": brief.title, "text": brief.text, "run": brief.run_id}
    state = brief.run.status if brief.run else "draft"
    return MilestonePiece.model_validate(facts | {"after": piece.after, "is_rework": piece.is_rework, "state": state})


def _held(job: Job) -> str:
    return " ".join(hold.reason for hold in job.holds.all()) if job.state == Job.State.ACTIVE else ""


def _card(job: Job) -> RoadmapCard | None:
    """Its own, or that of the obstacle that it waits behind."""
    if job.state != Job.State.ACTIVE:
        return None
    jobs = [job.pk, *job.holds.filter(behind__kind=Job.OBSTACLE).values_list("behind", flat=True)]
    if card := Decision.objects.filter(job__in=jobs, state__in=Decision.PENDING).first():
        return RoadmapCard(
            id=card.pk, kind=card.kind, cause=card.subject.get("cause", ""), summary=card.subject["summary"]
        )
    return None
