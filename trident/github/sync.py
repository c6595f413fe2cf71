"""The one path by which news from GitHub arrives. A webhook or a poll says only that an item should be read again.

The setting TRIDENT_GITHUB_READERS names, for each kind of item, functions `reader(client, key)`. The key is text: a
number, a commit's hash or a branch's name. A reader acts on GitHub's present facts, so calling it again is harmless.
One reader runs at a time for each repository, and one that raises is called again later.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.tasks import async_task

from trident.agents.text import storable
from trident.database.statements import prepared
from trident.errors import Conflict
from trident.github.client import Client
from trident.github.errors import Unavailable
from trident.github.models import Repository, Reread
from trident.hosts.fence import alone
from trident.jobs.pausing import is_just_restored
from trident.jobs.state import has_backlog
from trident.locks import is_locked
from trident.remotes.remote import Busy, RemoteError

log = logging.getLogger(__name__)
ITEMS_PER_TASK = 20
LONGEST_RETRY_SECONDS = 900
_any_repository = prepared(lambda: Repository.objects.values_list("pk")[:1])


@transaction.atomic
def reread(repository: Repository, kind: str, key: object = "") -> None:
    """Any number of requests for an item that is waiting make one read."""
    now = timezone.now()
    under_way = _due().filter(repository=repository).exists()
    item, new = repository.rereads.get_or_create(kind=kind, key=str(key), defaults={"due": now})
    if not new:
        repository.rereads.filter(pk=item.pk).update(serial=F("serial") + 1, due=min(item.due, now))
    if not under_way:
        _queue(repository.pk)


def sweep() -> None:
    """Called every second. Starts the polls and retries whose time has come, and what a crash left."""
    if not _any_repository() or is_just_restored():
        return
    for name in settings.TRIDENT_GITHUB_TICKS:
        import_string(name)()
    due = set(_due().values_list("repository", flat=True))
    if due and not has_backlog():
        for repository_id in due:
            if not is_locked(settings.TRIDENT_HOME.lock(_lock(repository_id))):
                _queue(repository_id)


def read_due(repository_id: int) -> None:
    """A background task."""
    if is_just_restored():
        return
    due = _due().filter(repository=repository_id)
    with suppress(BlockingIOError):
        with alone(_lock(repository_id), wait=False):
            for item in due.select_related("repository__connection", "repository__project")[:ITEMS_PER_TASK]:
                _read(item)
        # After the lock is free, since a task that found it taken has left its item to this one.
        if _due().filter(repository=repository_id).exists():
            _queue(repository_id)


def _read(item: Reread) -> None:
    row = Reread.objects.filter(pk=item.pk)
    client, failure = Client(item.repository), None
    for name in settings.TRIDENT_GITHUB_READERS.get(item.kind, []):
        try:
            import_string(name)(client, item.key)
        except Exception as error:
            failure = error
            if not isinstance(error, Busy | Conflict):
                expected = isinstance(error, RemoteError)
                log.warning("Reading %s %s failed: %s", item.kind, item.key, error, exc_info=not expected)
    if failure:
        row.update(due=_retry_at(item, failure), failures=item.failures + 1, problem=storable(str(failure)))
    elif due := next_due(item.repository, item.kind):
        row.filter(serial=item.serial).update(due=due, failures=0, problem="")
    else:
        with transaction.atomic():  # Or on PostgreSQL it could go between `reread` finding it and asking for it again.
            row.filter(serial=item.serial).delete()


def next_due(repository: Repository, kind: str) -> datetime | None:
    """Two kinds are read again by the clock. Asking about permissions costs quota, so that is done seldom."""
    polls = {"repository": 1, "access": 20 if repository.missing else 120}.get(kind)
    return timezone.now() + timedelta(seconds=polls * settings.TRIDENT_GITHUB_POLL_SECONDS) if polls else None


def _retry_at(item: Reread, error: Exception) -> datetime:
    if isinstance(error, Unavailable):
        return error.until
    return timezone.now() + timedelta(seconds=min(2**item.failures, LONGEST_RETRY_SECONDS))


def _due() -> QuerySet[Reread]:
    return Reread.objects.filter(due__lte=timezone.now()).order_by("due")


@transaction.atomic
def _queue(repository_id: int) -> None:
    """In a transaction, so that the broker's bell rings only once the task is there."""
    async_task("trident.github.sync.read_due", repository_id)


def _lock(repository_id: int) -> str:
    return f"github-{repository_id}"
