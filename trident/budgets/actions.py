"""Setting and raising budgets, and letting the work go on that waited for them."""

from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.audit.log import differences, record
from trident.budgets import purses
from trident.budgets.amounts import in_words
from trident.budgets.purses import Purse
from trident.budgets.reserving import OBSTACLE
from trident.database.statements import prepared
from trident.errors import Conflict
from trident.jobs.actions import decide, why_closed
from trident.jobs.models import Action, Budget, Decision, Job, Obstacle
from trident.jobs.obstacles import clear
from trident.jobs.state import announce
from trident.projects.actions import change_project
from trident.projects.limits import Limits
from trident.projects.models import Project, Role

LOOK_EVERY = 3
_sweeps = count()
_spent = prepared(lambda: Obstacle.objects.filter(state=Job.State.ACTIVE, key__startswith=OBSTACLE))


def open_budget(project: Project, title: str, limits: Limits) -> Budget | None:
    """For the jobs of a batch to point to."""
    return Budget.objects.create(project=project, title=title, limits=limits.amounts) if limits.amounts else None


def shared_with(parent: Job) -> dict[str, int | None]:
    """The fields of a run that is a part of `parent`, and so spends from the same budgets."""
    return {"budget_id": parent.budget_id, "part_of_id": parent.part_of_id or parent.pk}


@transaction.atomic
def raise_budget(actor: User, decision: Decision, limits: Limits, message: str = "") -> None:
    """Settles the card of a spent budget. A unit that is not given keeps its limit."""
    decision = Decision.objects.select_for_update().get(pk=decision.pk)
    if "budget" not in decision.subject:
        raise ValidationError("This decision is not about a spent budget.")
    obstacle = Obstacle.objects.get(pk=decision.job_id or 0)
    obstacle.project.require(actor, Role.MAINTAINER)
    if decision.subject["budget"]["scope"] != purses.BATCH:
        require_admin(actor)
    if decision.state != Decision.State.OPEN:
        raise Conflict(why_closed(decision))
    if purse := _awaited(obstacle):
        _store(actor, obstacle.project, purse, limits)
        if (raised := _awaited(obstacle)) and raised.used_up:
            raise ValidationError(f"That leaves nothing to spend. {raised.standing}")
        announce(obstacle.pk, "raised", {"limits": limits.amounts}, actor.username)
    decide(actor, decision, Action.RETRY, message)


def sweep() -> None:
    """A new day, a changed setting, or a stop of all that waited makes the card of a spent budget needless."""
    if next(_sweeps) % LOOK_EVERY == 0:
        for obstacle in _spent():
            if not ((purse := _awaited(obstacle)) and purse.used_up):
                clear(obstacle.key)


def _awaited(obstacle: Obstacle) -> Purse | None:
    job = Job.objects.filter(holds__behind=obstacle.pk).select_related("project").first()
    return next((each for each in purses.of_job(job) if OBSTACLE + each.key == obstacle.key), None) if job else None


def _store(actor: User, project: Project, purse: Purse, limits: Limits) -> None:
    for unit, amount in limits.amounts.items():
        if unit not in purse.limits:
            raise ValidationError(f"This budget has no limit in {unit}. It has: {', '.join(purse.limits)}.")
        if amount < purse.limits[unit]:
            raise ValidationError(f"The limit is {in_words(unit, purse.limits[unit])} already. Give a higher one.")
    amounts = purse.limits | limits.amounts
    record(actor, "budget.raised", purse.name, project, **differences(purse.limits, amounts))
    if purse.scope == purses.PROJECT:
        change_project(actor, project, settings={"budgets": project.chosen["budgets"] | {purses.PROJECT: amounts}})
    elif purse.scope == purses.BATCH:
        Budget.objects.filter(pk=purse.key.partition(":")[2]).update(limits=amounts)
    else:
        Budget.objects.update_or_create(key=purse.key, defaults={"project": project, "limits": amounts})
