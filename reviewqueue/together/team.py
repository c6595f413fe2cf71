"""The people of a project."""

from django.db import transaction
from django.db.models import QuerySet

from trident import bells
from trident.accounts.models import User
from trident.jobs.models import Event, Job
from trident.projects.models import Role
from trident.projects.models.project import has_role


def team_of(project: int) -> QuerySet[User]:
    return User.objects.filter(has_role(Role.VIEWER, "pk", project)).order_by("username")


def tell(actor: User, job: Job, what: str, people: list[User], **data: object) -> None:
    """Redraws the job's pages, and brings these people a notice. The job itself is not woken."""
    told = [each.pk for each in people if each.pk != actor.pk]
    Event.objects.create(job_id=job.pk, kind=what, actor=actor.username, data={"people": told, **data})
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))
