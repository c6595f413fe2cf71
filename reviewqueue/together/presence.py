"""Who has a card open. It is kept in the database, so that every web process knows."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import OuterRef, QuerySet
from django.utils import timezone

from reviewqueue.together.models import Presence
from trident import bells
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.projects.models import Role
from trident.projects.models.project import has_role

# static/together/company.js renews it every 25 seconds.
LASTS = timedelta(seconds=60)
MAX_TABS = 10


@transaction.atomic
def arrive(actor: User, tab: str, job: int) -> None:
    now, own = timezone.now(), Presence.objects.filter(user=actor)
    if own.filter(tab=tab, job=job, until__gt=now).update(until=now + LASTS):
        return
    own.update_or_create(user=actor, tab=tab, defaults={"job_id": job, "until": now + LASTS})
    oldest = list(own.order_by("-until").values_list("pk", flat=True)[MAX_TABS:])
    (Presence.objects.filter(until__lte=now) | Presence.objects.filter(pk__in=oldest)).delete()
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))


def leave(actor: User, tab: str, job: int) -> None:
    if Presence.objects.filter(user=actor, tab=tab, job=job).delete()[0]:
        bells.ring(bells.EVENTS)


def present() -> dict[int, list[str]]:
    """Names, by job."""
    names = defaultdict[int, list[str]](list)
    for job, name in sorted(set(_here(timezone.now()))):
        names[job].append(name)
    return dict(names)


@prepared
def _here(now: datetime) -> QuerySet[Presence, tuple[int, str]]:
    here = Presence.objects.filter(has_role(Role.VIEWER, "user", OuterRef("job__project")), until__gt=now)
    return here.values_list("job", "user__username")
