"""Shutting out a host that has been given up, and locks that hold across hosts.

A cluster's connections carry its host's name. Giving the host up ends them, and a new one is refused unless its term is
still the host's. Every call to a remote comes just after a query, so that is shut too, but for a call whose query had
already passed. If that is a merge, it is a compare-and-swap of an approved commit, so it cannot merge a run twice.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from trident.hosts.identity import HOST, is_shared
from trident.hosts.models import Host
from trident.locks import locked

CONNECTIONS = "FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE %s"
PATIENCE_MS = 5000


class GivenUp(OperationalError):
    def __str__(self) -> str:
        return "The other hosts have given this one up, and taken over its jobs."


def enter(term: int) -> None:
    """From now on this process, and each that it forks, reaches the database only while `term` lasts."""

    def admit(connection: BaseDatabaseWrapper, **_: Any) -> None:
        try:
            # In this order, a connection is either ended by `shut_out` or finds that its term is over.
            _sign(_name(HOST))
            if not Host.objects.filter(key=HOST, term=term).exists():
                raise GivenUp
        except BaseException:
            connection.close()
            raise

    _end(_name(HOST))
    connection.close()
    connection_created.connect(admit, weak=False)


def shut_out(key: str) -> bool:
    """For a host whose term has ended. Returns whether all of its connections have."""
    return _end(f"{_name(key)}%")


def is_connected(key: str) -> bool:
    return bool(_ask(f"SELECT pid {CONNECTIONS}", _name(key)))


@contextmanager
def alone(name: str, *, wait: bool = True) -> Iterator[None]:
    """As `locked`, on all hosts. It is freed when its holder dies or its host is given up."""
    with locked(settings.TRIDENT_HOME.lock(name), wait=wait):
        if not is_shared():
            yield
            return
        number = _number(name)
        if wait:
            _ask("SELECT pg_advisory_lock(%s)", number)
        elif _ask("SELECT pg_try_advisory_lock(%s)", number) != [(True,)]:
            raise BlockingIOError(f"Another host has {name}.")
        try:
            yield
        finally:
            with suppress(DatabaseError):  # The lock has gone with the connection.
                _ask("SELECT pg_advisory_unlock(%s)", number)


def keep_free(name: str) -> bool:
    """Whether no one is `alone` with the name. If so, no one will be until this transaction ends."""
    return _ask("SELECT pg_try_advisory_xact_lock_shared(%s)", _number(name)) == [(True,)]


@contextmanager
def sole_service(name: str) -> Iterator[None]:
    """For a service that one host runs while the others stand by."""
    if is_shared():
        _end(signature := f"{_name(HOST)} {name}")
        _sign(signature)
    with alone(name):
        yield


def _name(key: str) -> str:
    return f"trident {key}"


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def _end(names: str) -> bool:
    """Also for a host's own earlier connections: after a power cut, the database keeps their locks for hours."""
    return all(ended for (ended,) in _ask(f"SELECT pg_terminate_backend(pid, {PATIENCE_MS}) {CONNECTIONS}", names))


def _sign(name: str) -> None:
    _ask("SELECT set_config('application_name', %s, false)", name)


def _ask(statement: str, value: str | int) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, [value])
        return list(cursor.fetchall())
