"""The database that the environment asks for."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

POSTGRESQL = "trident.database.postgresql"
WAIT_SECONDS = 20


def sqlite(path: Path) -> dict[str, Any]:
    options = {
        # A deferred transaction that reads and then writes fails at once when another writer is active.
        "transaction_mode": "IMMEDIATE",
        "timeout": WAIT_SECONDS,
        "cached_statements": 1024,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL",
    }
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "CONN_MAX_AGE": None, "OPTIONS": options}


def postgresql(url: str) -> dict[str, Any]:
    try:
        is_valid = urlsplit(url).scheme in ("postgres", "postgresql")
        named: dict[str, Any] = environ.Env.db_url_config(url, engine=POSTGRESQL) if is_valid else {}
    except ValueError:
        named = {}
    if not named.get("NAME"):
        raise ImproperlyConfigured("DATABASE_URL must read postgresql://USER:PASSWORD@HOST/NAME. Unset it for SQLite.")
    if not find_spec("psycopg"):
        raise ImproperlyConfigured("PostgreSQL needs its driver. Run scripts/setup with DATABASE_URL set.")
    from psycopg import IsolationLevel

    # With these, a database that has gone silent is noticed in half a minute.
    options = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    # Django leaves this to the server. At a stricter level, a transaction would not see those that it waited for.
    options["isolation_level"] = IsolationLevel.READ_COMMITTED
    return named | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options | named.get("OPTIONS", {})}
