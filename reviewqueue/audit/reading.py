"""Choosing entries of the audit log, and spelling them for a spreadsheet."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, tzinfo

from django.db.models import Q, QuerySet

from trident.accounts.actions import require_admin
from trident.accounts.clock import zone_of
from trident.accounts.models import User
from trident.agents.text import shorten, storable
from trident.audit.models import Entry

COLUMNS = ["id", "time", "actor", "action", "project", "subject", "detail"]
FORMULA = ("=", "+", "-", "@")
# A spreadsheet's cell holds 32,767 characters, and may spill the rest into a row of its own.
MAX_CELL, ROWS_AT_ONCE = 16_000, 2000


def entries_for(
    reader: User,
    *,
    actor: str = "",
    action: str = "",
    project: str = "",
    q: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Entry]:
    """Newest first. `action` is a whole one or only its noun. Both days count, and are in the reader's zone."""
    require_admin(reader)
    found, zone = Entry.objects.all(), zone_of(reader)
    if actor := storable(actor):
        found = found.filter(actor=actor)
    if action := storable(action):
        found = found.filter(Q(action=action) | Q(action__startswith=f"{action}."))
    if project := storable(project):
        found = found.filter(project=project)
    for word in storable(q).split():
        found = found.filter(subject__icontains=word)
    if since:
        found = found.filter(at__gte=datetime.combine(_within_calendar(since), time.min, zone))
    if until:
        found = found.filter(at__lte=datetime.combine(_within_calendar(until), time.max, zone))
    return found


def _within_calendar(day: date) -> date:
    """Its first and last days would overflow in UTC."""
    return min(max(day, date(1970, 1, 1)), date(9000, 1, 1))


def as_csv(entries: QuerySet[Entry], zone: tzinfo) -> Iterator[str]:
    """A piece at a time, so that no query stays open for a slow reader. The mark tells Excel that it is UTF-8."""
    yield "\ufeff" + _lines([COLUMNS])
    rest = entries
    while some := list(rest[:ROWS_AT_ONCE]):
        yield _lines(_row(entry, zone) for entry in some)
        rest = entries.filter(pk__lt=some[-1].pk)


def _row(entry: Entry, zone: tzinfo) -> list[str]:
    at = entry.at.astimezone(zone).isoformat(timespec="seconds")
    detail = json.dumps(entry.detail, ensure_ascii=False) if entry.detail else ""
    return [str(entry.pk), at, *map(_inert, (entry.actor, entry.action, entry.project, entry.subject, detail))]


def _inert(text: str) -> str:
    """Where the separator is a semicolon, a spreadsheet begins a cell at each, and ignores quotes within a line."""
    line = "".join(each if each.isprintable() else " " for each in shorten(text, MAX_CELL))
    return ";".join(f"'{part}" if _is_formula(part) else part for part in line.split(";"))


def _is_formula(cell: str) -> bool:
    return unicodedata.normalize("NFKC", cell).lstrip(' "').startswith(FORMULA)


def _lines(rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
