"""All that makes one person's queue differ from another's. People who are equal in it share one drawing."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple, Self

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue.models import Snooze
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.projects.models import Member, Role
from trident.projects.models.project import holds


class Viewer(NamedTuple):
    is_admin: bool
    # Projects. An admin needs none.
    sees: frozenset[int]
    maintains: frozenset[int]
    snoozed: frozenset[int]

    def may_see(self, project: int | None) -> bool:
        return self.is_admin or project in self.sees

    def may_decide(self, project: int | None) -> bool:
        return self.is_admin or project in self.maintains


NOBODY = Viewer(False, frozenset(), frozenset(), frozenset())


class Access(NamedTuple):
    """The rows that viewers are made from. While they are the same, so are the viewers."""

    admins: list[int]
    # A person, a project that they see, and whether they maintain it.
    roles: list[tuple[int, int, bool]]
    snoozes: list[tuple[int, int]]

    @classmethod
    def read(cls, admins: list[int], only: int | None = None) -> Self:
        """Of one account, or of all."""
        return cls(admins, _roles(only is None, only), _snoozes(only is None, only, timezone.now()))

    def viewers(self) -> dict[int, Viewer]:
        """By account. One that is not among them is NOBODY."""
        admins = set(self.admins)
        sees, maintains, snoozed = (defaultdict[int, set[int]](set) for _ in range(3))
        for person, project, decides in self.roles:
            if person not in admins:
                sees[person].add(project)
                if decides:
                    maintains[person].add(project)
        for person, decision in self.snoozes:
            snoozed[person].add(decision)
        return {
            each: Viewer(each in admins, frozenset(sees[each]), frozenset(maintains[each]), frozenset(snoozed[each]))
            for each in {*admins, *sees}
        }


def viewer_of(actor: User) -> Viewer:
    return Access.read([actor.pk] if actor.is_admin else [], actor.pk).viewers().get(actor.pk, NOBODY)


@prepared
def _roles(of_all: bool, only: int | None) -> QuerySet[Member, tuple[int, int, bool]]:
    members = Member.objects.filter(holds(Role.VIEWER), Q() if of_all else Q(user=only))
    return members.annotate(decides=holds(Role.MAINTAINER)).values_list("user", "project", "decides")


@prepared
def _snoozes(of_all: bool, only: int | None, now: datetime) -> QuerySet[Snooze, tuple[int, int]]:
    return Snooze.objects.filter(Q() if of_all else Q(user=only), until__gt=now).values_list("user", "decision")
