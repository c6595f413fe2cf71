"""What a card says about whose approval it needs."""

from trident.accounts.models import User
from trident.jobs.approving import still_needed
from trident.jobs.models import Decision


def approvers_of(actor: User, decision: Decision) -> dict[str, object]:
    needs = still_needed(decision)
    if (
        decision.state not in Decision.PENDING
        or decision.project is None
        or not (needs.authors or needs.rules or needs.two_people)
    ):
        return {}
    return {
        "needs": needs,
        "objection": needs.objection_to(actor.username),
        "is_last_needed": needs.are_met_by([*needs.given, actor.username]),
        "no_one_can": not needs.are_met_by(decision.project.deciders()),
    }
