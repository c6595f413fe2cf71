"""Turning events into notices. The cursor moves in the same transaction, so a restart neither loses nor repeats any."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from reviewqueue.notices.models import Cursor, Destination, Notice
from reviewqueue.notices.wording import ADDRESSED, is_merge, step_taken
from trident.database.statements import prepared
from trident.jobs.models import Decision, Event, Job
from trident.projects.models import Role
from trident.projects.models.project import has_role

BATCH = 500


def last_followed() -> int:
    """What happened before the first start is not news."""
    cursor = Cursor.objects.first() or Cursor.objects.create(event=Event.objects.aggregate(n=Max("pk"))["n"] or 0)
    return cursor.event


@prepared
def _events_after(last: int) -> QuerySet[Event]:
    return Event.objects.filter(pk__gt=last).select_related("job")[:BATCH]


def follow(after: int, now: datetime) -> int:
    """Returns the new cursor."""
    if not (events := _events_after(after)):
        return after
    notices = list(_notices(events, now))
    with transaction.atomic():
        # A destination may have been removed since it was read.
        present = set(Destination.objects.values_list("pk", flat=True))
        Notice.objects.bulk_create((each for each in notices if each.destination_id in present), ignore_conflicts=True)
        mark_stale(now)
        Cursor.objects.update(event=events[-1].pk)
    return events[-1].pk


def mark_stale(now: datetime) -> None:
    closed = Notice.objects.filter(state=Notice.State.SHOWN).exclude(decision__state=Decision.State.OPEN)
    closed.update(state=Notice.State.STALE, since=now)


def _for(destination: Destination, events: list[Event]) -> list[Event]:
    return [each for each in events if each.kind in ADDRESSED and destination.owner_id in each.data["people"]]


def _notices(events: list[Event], now: datetime) -> Iterator[Notice]:
    """For everyone on the project. What a person wants, and may still see, is judged when it is sent."""
    for project in {event.job.project_id for event in events}:
        happened = [event for event in events if event.job.project_id == project]
        steps = [event for event in happened if event.job.kind == Job.RUN and step_taken(event)]
        # Any event may have opened a decision, or opened it again.
        waiting = Decision.objects.filter(job__in={event.job_id for event in happened}, state=Decision.State.OPEN)
        for destination in Destination.objects.filter(Q(project=project) | has_role(Role.VIEWER, "owner", project)):
            told = steps if destination.project_id else [*filter(is_merge, steps), *_for(destination, happened)]
            yield from (Notice(destination=destination, event=event, since=now) for event in told)
            if destination.owner_id:
                yield from (Notice(destination=destination, decision=each, since=now) for each in waiting)
