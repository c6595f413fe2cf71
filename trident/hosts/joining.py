"""Taking a place among the hosts, each time that the cluster starts."""

import socket
from functools import cache
from importlib.metadata import version

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F
from django.db.models.functions import Now
from django.utils.crypto import salted_hmac
from django_q.models import OrmQ

from trident.hosts import fence, fitness
from trident.hosts.courier import DatabaseCourier
from trident.hosts.identity import HOST, is_shared
from trident.hosts.models import Host, Parcel, Piece
from trident.jobs.models import Attempt, Checkout, Job
from trident.operations.upgrade import UPGRADING, Schema
from trident.web.address import link

VERSION = version("trident")
NO_SERVER = "No server has used this database yet. Run `trident serve` on it first."
UPGRADE = "Upgrade the host that runs `trident serve` first, and then each worker to the same version."


class Unwelcome(Exception):
    """This data folder, or this code, must not work on this database."""


def require_welcome(*, serves: bool) -> None:
    if not is_shared():
        if serves:
            return
        raise Unwelcome("A worker needs PostgreSQL. Set DATABASE_URL to the database that `trident serve` uses.")
    _require_no_upgrade()
    if not serves:
        _require_same_schema()
    hosts = list(Host.objects.timed())
    others = [host for host in hosts if not host.is_here]
    for host in hosts:
        if host.is_here and host.location != _location() and not host.is_silent and fence.is_connected(HOST):
            raise Unwelcome(
                f"This data folder is a copy of {host.location}, which is at work. Start from an empty folder, with "
                "only the file secret_key in it."
            )
    # The key of a server that has no one else at work is the instance's, even if it is a new one.
    for host in others:
        if host.fingerprint != _fingerprint() and not host.lost and not (serves and host.is_silent):
            raise Unwelcome(
                f"The secret key is not that of {host.name}, so this host could read no task, API key or secret. "
                f"Copy secret_key from {host.location} to {settings.TRIDENT_HOME.root}."
            )
    if not serves:
        require_same_version(others)


def require_same_version(hosts: list[Host]) -> None:
    """For a worker. It follows the server that started last."""
    if (server := _server(hosts)) is None:
        raise Unwelcome(NO_SERVER)
    if server.fingerprint != _fingerprint():
        raise Unwelcome(f"The secret key is not that of {server.name}. Copy secret_key from {server.location}.")
    if server.version != VERSION:
        raise Unwelcome(f"This is Trident {VERSION}, and {server.name} runs {server.version}. {UPGRADE}")


def _require_same_schema() -> None:
    schema = Schema()
    if not schema.applied:
        raise Unwelcome(NO_SERVER)
    if schema.unknown or schema.is_behind:
        raise Unwelcome(f"The database was made by another version of Trident. {UPGRADE}")


def _require_no_upgrade() -> None:
    """Its files say nothing of a running process, whose code may have been replaced on the disk since it began."""
    if not fence.keep_free(UPGRADING):
        raise Unwelcome("Another host is upgrading the database. Start the new version here once it has.")
    if _migrations() != _migrations_at_start():
        raise Unwelcome("The database has been upgraded. Stop Trident here, and start the new version.")


def _migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


# The launcher is the first to ask, and each cluster that it forks inherits the answer.
_migrations_at_start = cache(_migrations)


def join(*, serves: bool) -> int:
    """Returns the term that begins."""
    require_welcome(serves=serves)
    if not is_shared():
        inherit()
    elif not serves and (server := _server(list(Host.objects.all()))):
        settings.TRIDENT_HOME.address.write_text(server.address)  # For the links in what it posts.
    facts = {
        "name": (settings.TRIDENT_HOST_NAME or socket.gethostname())[:200],
        "location": _location(),
        "address": link("") if serves else "",
        "version": VERSION,
        "fingerprint": _fingerprint(),
        **fitness.room(),
        **(fitness.equipment() if is_shared() else {}),
    }
    with transaction.atomic():
        if is_shared():
            _require_no_upgrade()
        before, _ = Host.objects.get_or_create(key=HOST, defaults=facts)
        Host.objects.filter(key=HOST).update(**facts, term=F("term") + 1, lost=False, started=Now(), seen=Now())
        term = Host.objects.values_list("term", flat=True).get(key=HOST)
    if is_shared() and before.location != _location():
        fence.shut_out(HOST)
    return term


def inherit() -> None:
    """SQLite has one host. Rows that name any other have come from a backup, and are this one's now."""
    if list(Host.objects.values_list("key", "draining")) == [(HOST, False)] and not Parcel.objects.exists():
        return
    for project in set(Parcel.objects.values_list("project", flat=True)):
        DatabaseCourier(project).catch_up()
    # Or no host that joins later would be sent these mirrors.
    for mark in settings.TRIDENT_HOME.mirrors.glob("*/copy"):
        mark.unlink()
    with transaction.atomic():
        for model in (Job, Attempt, Checkout):
            model._base_manager.exclude(host__in=["", HOST]).update(host=HOST)
        OrmQ.objects.update(key=HOST)
        for each in (Host, Parcel, Piece):
            each._base_manager.all().delete()


def _server(hosts: list[Host]) -> Host | None:
    return max((host for host in hosts if host.address), key=lambda host: host.started, default=None)


def _location() -> str:
    return f"{socket.gethostname()}:{settings.TRIDENT_HOME.root}"


def _fingerprint() -> str:
    return salted_hmac("trident.hosts", "", algorithm="sha256").hexdigest()
