"""Schemathesis on every route, with the real objects of the access table. test_generated_input.py starts it."""

import os
import socket
from urllib.parse import urlsplit

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.access.table import OWNER
from tests.access.test_table import requests, shape
from tests.support.instance import PYTHON
from trident.accounts.models import Token
from trident.web import limits

EXAMPLES = int(os.environ.get("TRIDENT_TEST_EXAMPLES", "4"))
CHECKS = [schemathesis.checks.not_a_server_error, status_code_conformance, response_schema_conformance]
BOUNDED = settings(
    max_examples=EXAMPLES,
    phases=[Phase.generate],
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def pin(body, world):
    """Fields that name an address, a repository or a program name only the test's own."""
    own = dict.fromkeys(["url", "base_url", "endpoint"], f"http://{world.nowhere}")
    own |= {"source": str(world.repo.path), "command": [PYTHON]}
    if not isinstance(body, dict):
        return body
    github = {"url": own["url"]} if body.keys() & {"token", "app_id"} else {}
    return {key: own[key] if key in own else pin(value, world) for key, value in body.items()} | github


@pytest.mark.timeout(1200)
def test_no_input_is_a_server_error_and_every_answer_is_as_described(world, caplog):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    secrets = {each: Token.objects.issue(each, each)[1] for each in (world.admin, world.maintainer)}
    real, faults, tried = {}, {}, []
    for row, method, address in requests(world):
        if row.kind == "api":
            found = resolve(urlsplit(address).path)
            real[method, shape(found.route)] = found.kwargs, world.maintainer if row.who == OWNER else world.admin

    def attempt(case):
        values, actor = real.get((case.operation.method.upper(), case.path), ({}, world.admin))
        if case.method.upper() != case.operation.method.upper():
            return
        if len(tried) % 4 != 3:
            case.path_parameters = {**(case.path_parameters or {}), **values}
        if isinstance(case.body, dict):
            case.body = pin(case.body, world)
        limits.COUNTS.reset()
        caplog.clear()
        with transaction.atomic():
            response = case.call(
                base_url="http://localhost/api/v1", headers={"Authorization": f"Bearer {secrets[actor]}"}
            )
            transaction.set_rollback(True)
        tried.append(response.status_code)
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as failures:
            sent = f"{case.path_parameters} {case.query} {case.body!r}"
            faults[case.operation.label] = f"{sent:.300} {failures.exceptions[0]!s:.300} {caplog.text[-600:]}"

    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    for operation in (each.ok() for each in schema.get_all_operations()):
        for mode in GenerationMode:
            try:
                seed(9)(BOUNDED(given(operation.as_strategy(generation_mode=mode))(attempt)))()
            except (Unsatisfiable, pytest.skip.Exception):
                assert mode == GenerationMode.NEGATIVE, operation.label
    assert not faults, "\n".join(f"{route}: {fault}" for route, fault in faults.items())
    assert sum(status < 300 for status in tried) > len(tried) / 5
