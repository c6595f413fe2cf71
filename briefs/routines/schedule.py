"""Cron schedules, read in a time zone."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.utils import timezone

from trident.accounts.clock import zones

FORM = "Give five fields: minute, hour, day, month and weekday, as in “0 3 * * MON”."


def slots_after(moment: datetime, schedule: str, zone: str) -> Iterator[datetime]:
    """In UTC. A time that the change to summer time leaves out comes right after the gap, and one that the change back
    repeats comes only the first time."""
    slots = (slot.astimezone(UTC) for slot in CronSim(schedule, moment.astimezone(ZoneInfo(zone))))
    # During the repeated hour, cronsim offers times from its first pass.
    return (slot for slot in slots if slot > moment)


def next_slot(schedule: str, zone: str) -> datetime:
    """Raises ValidationError, keyed by field."""
    if zone not in zones():
        raise ValidationError({"zone": "Name a time zone, such as UTC or Europe/Berlin."})
    if len(schedule.split()) != 5 or not schedule.isascii():
        raise ValidationError({"schedule": FORM})
    try:
        return next(slots_after(timezone.now(), schedule, zone))
    except CronSimError as error:
        raise ValidationError({"schedule": f"{error}. {FORM}"}) from None
    except StopIteration:
        raise ValidationError({"schedule": "No date fits this schedule."}) from None


def in_words(schedule: str) -> str:
    return CronSim(schedule, timezone.now()).explain()
