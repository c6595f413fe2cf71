"""Django's PostgreSQL back end, made to behave as SQLite does, so that the rest of Trident is written once.

Transactions take turns. Each is a few short statements, so that costs little, and what it read stays true until it
commits. Its rows also get their ids in the order of commits, which those who follow the events rely on.
"""

import json
import re
from typing import Any

from django.db.backends.postgresql import base, operations
from django.db.models.fields import json as lookups
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown

from trident.database.choice import WAIT_SECONDS

TURN = int.from_bytes(b"trident")
# A host that freezes in its turn loses its transaction, before those that wait for it give up.
FROZEN_SECONDS = WAIT_SECONDS // 2
TAKE_TURN = (
    f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_SECONDS}s';"
    f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s';"
    f"SELECT pg_advisory_xact_lock({TURN})"
)
# PostgreSQL cannot hold this character, nor even look for it.
NUL, JSON_NUL = "\0", re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")

# JSON is stored as text, because jsonb sorts keys, and the order of a project's checks is that of their keys. So an
# operator that looks inside casts its column first.
for transform in (lookups.KeyTransform, lookups.KeyTextTransform):
    transform.postgres_operator = f"::jsonb {transform.postgres_operator}"
    transform.postgres_nested_operator = f"::jsonb {transform.postgres_nested_operator}"
for lookup in (lookups.HasKey, lookups.HasKeys, lookups.HasAnyKeys, lookups.DataContains, lookups.ContainedBy):
    lookup.postgres_operator = f"::jsonb {lookup.postgres_operator}"


class Text(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace(NUL, "\ufffd"))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        return JSON_NUL.sub(r"\1\\ufffd", json.dumps(value, cls=encoder))


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # Lengths and ranges are for validators to check. SQLite stores whatever passes them, and what never met them.
    data_types = base.DatabaseWrapper.data_types | {
        "CharField": "varchar",
        "IntegerField": "bigint",
        "JSONField": "text",
        "PositiveIntegerField": "bigint",
    }
    # What cannot be cast is refused when it is written, or it would fail every query that looks inside its column.
    data_type_check_constraints = base.DatabaseWrapper.data_type_check_constraints | {
        "JSONField": """jsonb_typeof("%(column)s"::jsonb) <> '' """,
    }

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, Text)
        return connection

    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        if not autocommit:
            try:
                with self.wrap_database_errors:
                    self.connection.execute(TAKE_TURN)
            except BaseException:
                self.close()  # No block has been entered that would roll back.
                raise
