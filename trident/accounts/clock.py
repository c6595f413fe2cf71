"""Times as each person reads them. They are stored, and written into stored sentences, in UTC."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from trident.accounts.models import User
from trident.audit.log import record

# What `stamp` writes, which a page finds again to show it in the reader's zone.
STAMP = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d) UTC")


def stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@cache
def zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def zone_of(person: User) -> tzinfo:
    return ZoneInfo(person.time_zone) if person.time_zone else UTC


@transaction.atomic
def set_zone(actor: User, zone: str, *, only_first: bool = False) -> None:
    """With `only_first` it is a browser's offer, which never replaces a zone that the person has."""
    if zone not in zones():
        raise ValidationError({"zone": "Give a time zone by its IANA name, such as Europe/Berlin."})
    account = User.objects.filter(pk=actor.pk).exclude(time_zone=zone)
    if (account.filter(time_zone="") if only_first else account).update(time_zone=zone):
        record(actor, "profile.changed", actor.username, time_zone={"from": actor.time_zone or None, "to": zone})
        actor.time_zone = zone


def in_persons_zone(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(zone_of(request.user) if isinstance(request.user, User) else UTC):
            return respond(request)

    return middleware
