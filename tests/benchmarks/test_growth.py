"""The time of a page may grow with its data, but the number of its queries may not."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.access.table import Row
from tests.access.visits import visit
from tests.access.world import furnished, visitors
from tests.benchmarks.seeding import USUAL, grow
from tests.benchmarks.stage import readings
from trident.accounts.models import Scope

# These ask one small question for each agent, or for each waiting run of the page.
PER_ROW = {"GET /api/v1/agents", "GET /api/v1/runs", "GET /api/v1/runs?project={project}"}


@pytest.mark.long
def test_no_page_or_route_asks_more_when_there_is_more_of_everything(db, repo, monkeypatch):
    world = furnished(repo, monkeypatch)
    cast = {each.name: each for group in visitors(world).values() for each in group}
    people = {"stranger": cast["signed out"], "maintainer": cast["maintainer"], "admin": cast["admin"]}
    tokens = {name: cast[f"{name}'s token ({Scope.ALL.label})"] for name in ("maintainer", "admin")}
    named = {"page": people, "api": people | tokens}

    def queries():
        grow(world, dict.fromkeys(USUAL, 3))
        for kind, what, address, who in readings(world):
            row, asking = Row(kind, "GET", address, None), named[kind][who]
            visit(row, "GET", address, asking)  # What is drawn only once is drawn now.
            with CaptureQueriesContext(connection) as asked:
                seen = visit(row, "GET", address, asking)
            assert seen.status < 400, what
            assert not seen.is_refusal, what
            yield what, len(asked)

    before, after = dict(queries()), dict(queries())

    assert {what for what, more in after.items() if more > before[what]} - PER_ROW == set()
