"""Services, open hosts and browsers in real rooms."""

import os
import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from tests.sandbox.conftest import TICKET, wait_until
from trident.sandbox import connection
from trident.sandbox.addresses import Endpoint
from trident.sandbox.gateway import Grant, serving
from trident.sandbox.services import OpenHosts, Services, arrange

PYTHON = os.path.realpath(sys._base_executable)


def with_services(rooms, **declared):
    arrangement = arrange(TypeAdapter(Services).validate_python(declared), rooms.sandbox.port)
    return {"servers": arrangement.servers, "env": arrangement.env}


def test_the_command_starts_once_the_probe_passes_with_its_input_and_no_trace_of_the_attendant(rooms):
    slow = {"command": "sleep 0.3; touch up; cat; sleep 120", "ready": "test -e up"}
    script = "ls up; cat; ls /proc/$$/fd; env | grep ^ROOM_; kill -PIPE $$"

    process = rooms.run(script, stdin=b"prompt\n", **with_services(rooms, slow=slow))

    assert (process.output().stdout.split(), process.ending().code) == (["up", "prompt", "0", "1", "2"], 141)


@pytest.mark.parametrize(
    ("service", "cause"),
    [
        ({"command": "echo the log; exit 2", "port": 4000}, "ended with status 2 before it was ready"),
        ({"command": "echo the log; sleep 120", "ready": "sleep 120", "timeout": 1}, "was not ready after 1 seconds"),
    ],
)
def test_a_service_that_is_never_ready_means_that_the_command_has_not_started(rooms, service, cause):
    process = rooms.run("touch ran", **with_services(rooms, search=service))

    assert (process.ending().how, process.ending().detail) == ("not_started", f"The service “search” {cause}.")
    assert "the log" in process.output().stderr
    assert not (rooms.tree / "ran").exists()


@pytest.mark.long
def test_an_idle_service_is_no_sign_of_life(rooms):
    process = rooms.start(["sleep", "120"], **with_services(rooms, idle={"command": "sleep 120; :", "ready": "true"}))

    wait_until(lambda: process.quiet_for() > 1)


@pytest.mark.long
def test_postgresql_and_redis_start_empty_each_time(rooms):
    script = """
        psql -Atc 'create table seen (n int)' -c 'select current_user, current_database()'
        redis-cli -u "$REDIS_URL" incr visits
    """
    for _ in range(2):
        services = with_services(rooms, db={"kind": "postgres", "user": "shop"}, redis={"password": "it's secret"})
        assert rooms.output(script, **services).split("\n") == ["CREATE TABLE", "shop|app", "1", ""]


@pytest.mark.long
def test_chromium_loads_a_page_from_a_service(rooms):
    (rooms.tree / "index.html").write_text("<script>document.write('sum ' + (20 + 22))</script>")
    web = {"command": f"{PYTHON} -m http.server $PORT", "port": 8000, "env": {"SITE": "http://localhost:{port}"}}
    browse = "chromium --headless --no-sandbox --screenshot=page.png --dump-dom $SITE"

    assert "sum 42" in rooms.output(browse, **with_services(rooms, web=web))
    assert (rooms.tree / "page.png").read_bytes().startswith(b"\x89PNG")


def test_an_open_host_is_reached_by_its_name_without_a_proxy_and_its_other_ports_are_not(rooms, web, monkeypatch):
    opened, closed, process = web(), web(), rooms.new()
    monkeypatch.setattr(connection, "resolve", lambda name: {"db.test": ["127.0.0.1"]}[name])
    host = Endpoint("db.test", opened.server_port)
    ask = "import http.client as h, sys; c = h.HTTPConnection(sys.argv[1]); c.request('GET', '/'); c.getresponse()"
    script = f'{PYTHON} -c "{ask}" {host} && ! {PYTHON} -c "{ask}" db.test:{closed.server_port}'

    with serving(rooms.gateway, {TICKET: Grant(process.journal, open_hosts=frozenset([str(host)]))}.get):
        rooms.output(script, process=process, open_hosts=[host])

    assert (len(opened.seen), closed.seen) == (1, [])


@pytest.mark.parametrize(
    ("kind", "value", "problem"),
    [
        (Services, {"search": {}}, "needs a command"),
        (Services, {"search": {"command": "serve"}}, "Give a port to wait for"),
        (Services, {"db": {"kind": "redis", "command": "serve"}}, "not both"),
        (Services, {"postgres": {}, "db": {"kind": "postgres"}}, "both want port 5432"),
        (Services, {"postgres": {"user": "a; reboot"}}, "should match pattern"),
        (Services, {"redis": {"database": "app"}}, "only PostgreSQL"),
        (Services, {"redis": {"env": {"https_proxy": "x"}}}, "sets https_proxy itself"),
        (Services, {"../up": {"kind": "redis"}}, "should match pattern"),
        (OpenHosts, ["db.test"], "a host and its port"),
        (OpenHosts, ["a.test:5432", "b.test:5432"], "the same port"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(kind, value, problem):
    with pytest.raises(ValidationError, match=problem):
        TypeAdapter(kind).validate_python(value)
