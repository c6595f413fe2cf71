"""A routine's proposals: how many more it may make, which it has made before, and writing them as drafts."""

from collections.abc import Collection, Sequence

from briefs.models import Brief
from briefs.overlap import overlaps
from briefs.routines.models import Proposal, ProposalQuerySet, Routine, RoutineJob
from trident.pipeline.contract import Contract
from trident.pipeline.memory.likeness import says_the_same
from trident.pipeline.panel.likeness import shared_words

MAX_COMPARED = 2000
# Stricter than between findings, since one word of a short sentence may be all that names its subject.
SAME_WORDS = 0.85

# Work that is not to be proposed again, with the reason.
Known = Sequence[tuple[str, Contract]]


def proposals_of(routine: Routine) -> ProposalQuerySet:
    return Proposal.objects.filter(job__routine=routine)


def room_of(routine: Routine) -> int:
    return max(routine.max_open - proposals_of(routine).in_state(*Proposal.OPEN).count(), 0)


def proposed_before(project_id: int) -> Known:
    """By any of the project's routines, newest first. What was merged may be found again."""
    proposals = Proposal.objects.filter(project=project_id).in_state(*Proposal.OPEN, Proposal.DECLINED)
    return [
        (f"B-{each.brief_id} {'was declined' if each.state == Proposal.DECLINED else 'is open'}", _contract(each))
        for each in proposals.order_by("-pk")[:MAX_COMPARED]
    ]


def repeats(contract: Contract, known: Known) -> str:
    """Why it is not new: it asks for the same work as another, or is about the same problems."""
    same_work = (reason for reason, _ in overlaps(contract, known))
    same_problems = (reason for reason, other in known if _is_about_the_same(contract, other))
    return next(same_work, "") or next(same_problems, "")


def propose(job: RoutineJob, contract: Contract, covers: Collection[int] = ()) -> Brief:
    """A draft, which only a person can start."""
    brief = Brief.objects.create(project_id=job.project_id, text=contract.as_text(), title=contract.title)
    brief.revisions.create(text=brief.text, written_by=job.title)
    facts = {"contract": contract.model_dump(mode="json"), "covers": sorted(covers)}
    Proposal.objects.create(project_id=job.project_id, job=job, brief=brief, **facts)
    return brief


def _contract(proposal: Proposal) -> Contract:
    return Contract.model_validate(proposal.contract)


def _is_about_the_same(one: Contract, other: Contract) -> bool:
    if one.title.casefold() == other.title.casefold():
        return True
    repeated = sum(any(shared_words(gap.text, each.text) >= SAME_WORDS for each in other.gaps) for gap in one.gaps)
    return 2 * repeated > len(one.gaps) or (repeated > 0 and says_the_same(one.title, other.title))
