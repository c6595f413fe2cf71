"""All that makes one person's queue differ from another's. People who are equal in it share one drawing."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.utils import timezone

from reviewqueue.models import Snooze
from trident.accounts.models import User
from trident.projects.models import Member, Role


class Viewer(NamedTuple):
    is_admin: bool
    # Projects, as `Project.objects.visible_to` gives them for one person. An admin needs none.
    sees: frozenset[int]
    maintains: frozenset[int]
    snoozed: frozenset[int]

    def may_see(self, project: int | None) -> bool:
        return self.is_admin or project in self.sees

    def may_decide(self, project: int | None) -> bool:
        return self.is_admin or project in self.maintains


def viewer_of(actor: User) -> Viewer:
    return viewers_of([actor.pk], [actor.pk] if actor.is_admin else [])[actor.pk]


def viewers_of(people: Collection[int], admins: Collection[int]) -> dict[int, Viewer]:
    """For any number of active accounts, in two queries."""
    sees, maintains, snoozed = (defaultdict[int, list[int]](list) for _ in range(3))
    for person, project, role in Member.objects.filter(user__in=people).values_list("user", "project", "role"):
        if person not in admins:
            sees[person].append(project)
            if role >= Role.MAINTAINER:
                maintains[person].append(project)
    for person, decision in Snooze.objects.filter(until__gt=timezone.now()).values_list("user", "decision"):
        snoozed[person].append(decision)
    return {
        person: Viewer(
            person in admins, frozenset(sees[person]), frozenset(maintains[person]), frozenset(snoozed[person])
        )
        for person in people
    }
