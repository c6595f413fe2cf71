"""Every page, API route and socket, with every kind of person and token. table.py says how to add rows.

TRIDENT_TEST_AREA=NAME walks only the rows of rows_NAME.py.
"""

import os
import re
from urllib.parse import urlsplit

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.urls import URLResolver, get_resolver, resolve

from reviewqueue.live.routing import ROUTES
from tests.access.table import SIGNED_IN, areas
from tests.access.visits import visit
from tests.access.world import PROJECT, TITLE, furnished, visitors
from trident.api.root import described
from trident.projects.models import Project


def routes(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        route = prefix + (str(pattern.pattern).removeprefix("^") if prefix else str(pattern.pattern))
        yield from routes(pattern, route) if isinstance(pattern, URLResolver) else [route]


def requests(world, only=None):
    for name, area in areas().items():
        for row in area.ROWS if only in (None, name) else []:
            for method in row.methods.split():
                yield row, method, row.address.format_map(vars(world))


def shape(route):
    """Alike for Django's spelling of a route and OpenAPI's."""
    return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route).removeprefix("api/v1")


def test_every_route_is_in_the_table(db, repo, monkeypatch):
    missing = {*routes(get_resolver()), *(f"socket {route}" for route in ROUTES)}
    missing |= {f"{method.upper()} {path}" for path, methods in described()["paths"].items() for method in methods}
    for row, method, address in requests(furnished(repo, monkeypatch)):
        if row.kind == "socket":
            missing.discard("socket " + next(route for route in ROUTES if re.match(route, address[1:])))
        else:
            route = resolve(urlsplit(address).path).route
            missing -= {route, f"{method} {shape(route)}"} if row.kind == "api" else {route}
    assert not missing, "These need rows in tests/access/rows_*.py:\n" + "\n".join(sorted(missing))


@pytest.mark.long
def test_a_page_that_the_table_only_reads_takes_no_post(db, repo, monkeypatch):
    """Otherwise a form could be added to it without a row. Some pages note that they were read."""
    world = furnished(repo, monkeypatch)
    admin = next(each for each in visitors(world)["page"] if each.name == "admin")
    pages = [(resolve(urlsplit(each[2]).path).route, *each) for each in requests(world) if each[0].kind == "page"]
    posted_to = {route for route, _, method, _ in pages if method == "POST"}
    faults = []
    for route, row, _, address in pages:
        if route not in posted_to and (seen := visit(row, "POST", address, admin)).status != 405:
            read = visit(row, "GET", address, admin)
            if (seen.location, seen.wrote) != (read.location, read.wrote) or seen.status >= 500:
                faults.append(f"POST {address} gives {seen.status}, and needs a row")
    assert not faults, "\n".join(faults)


def fault(row, method, visitor, seen):
    if seen.status >= 500 or seen.status == 405:
        return "it fails"
    if row.allows(visitor, method):
        if seen.status != row.status if row.status else seen.is_refusal:
            return "it should be allowed"
    elif not seen.is_refusal:
        return "it should be refused"
    elif seen.wrote:
        return "the refusal wrote to the database"
    elif row.kind == "api" and (seen.status == 401) != (visitor.rank is None or not visitor.token):
        return "401 is for all who have no valid token, and only for them"
    return None


def leaks(row, address, seen):
    return TITLE in seen.text or (PROJECT in seen.text and PROJECT not in f"{address} {row.data} {row.json}")


@pytest.mark.long
@pytest.mark.timeout(600)
def test_everyone_may_do_what_the_table_says_and_no_more(transactional_db, repo, monkeypatch):
    world, faults, outsiders_visits = furnished(repo, monkeypatch), [], []
    cast = visitors(world)
    for row, method, address in requests(world, os.environ.get("TRIDENT_TEST_AREA")):
        for visitor in cast[row.kind]:
            seen = visit(row, method, address, visitor)
            problem = fault(row, method, visitor, seen)
            if not visitor.rank and leaks(row, address, seen):
                problem = "it shows the project"
            if problem:
                faults.append(f"{method} {address} as {visitor.name} gives {seen.status}: {problem}")
            if visitor.rank == SIGNED_IN and row.who > SIGNED_IN:
                outsiders_visits.append(((row, method, address, visitor), seen))

    everything = connection.ops.sql_flush(no_style(), [Project._meta.db_table], allow_cascade=True)
    connection.ops.execute_sql_flush(everything)
    for request, before in outsiders_visits:
        if (after := visit(*request)) != before:
            faults.append(f"{request[1]} {request[2]} tells that the project exists: {before.status}, {after.status}")
    assert not faults, "\n".join(faults)
