"""Real rooms, through the relay and the gateway."""

import hashlib
import os
import subprocess
import sys
import threading
import time

from tests.sandbox.conftest import TICKET, finish, wait_until
from trident.sandbox.gateway import Grant, Model, serving
from trident.sandbox.room import MODEL_URL, RELAY_PORT

KEY = "sk-real-key-0123456789"
GATEWAY = f"""
import pathlib, sys
from trident.sandbox.gateway import Grant, Model, serve
folder, journal, url = sys.argv[1:]
serve(pathlib.Path(folder), {{{TICKET!r}: Grant(pathlib.Path(journal), model=Model(url, {{}}))}}.get)
"""


def python(code):
    return [os.path.realpath(sys._base_executable), "-c", f"from urllib.request import urlopen\n{code}"]


def gateway(rooms, process, **grant):
    return serving(rooms.gateway, {TICKET: Grant(process.journal, **grant)}.get)


def test_a_server_on_the_hosts_loopback_is_unreachable_directly_and_through_the_gateway(rooms, web):
    server, process = web(), rooms.new()
    code = f"""
import http.client
ports = {server.server_port}, {RELAY_PORT}, {RELAY_PORT}
direct, tunnel, proxied = (http.client.HTTPConnection("127.0.0.1", port) for port in ports)
tunnel.set_tunnel({server.host!r})
for link in direct, tunnel, proxied:
    try:
        link.request("GET", {server.url!r})
        print(link.getresponse().status)
    except OSError as error:
        print(error)
"""

    with gateway(rooms, process, hosts=frozenset([server.host]), public=True):
        direct, tunnel, proxied = rooms.output(python(code), process=process).splitlines()

    assert "Connection refused" in direct
    assert f"403 Trident's gateway: {server.host}" in tunnel
    assert proxied == "403"
    assert server.seen == []
    assert process.hosts().refused == [server.host]


def test_tools_find_the_gateway_by_the_usual_proxy_variables(rooms):
    process = rooms.new()
    with gateway(rooms, process):
        rooms.run(python("urlopen('https://packages.test/simple')"), process=process)

    assert "packages.test:443 is not on" in process.output().stderr
    assert process.hosts().refused == ["packages.test:443"]


def test_the_key_is_added_upstream_and_never_seen_inside(rooms, web):
    server, process = web(lambda request: request.reply(str(request.headers).encode())), rooms.new()
    fetch = python(f"print(urlopen('{MODEL_URL}/v1/messages').read())")
    search = ["sh", "-c", '"$@"; cat /proc/*/environ /proc/*/cmdline; grep -r . /run /home; :', "sh"]

    with gateway(rooms, process, model=Model(server.url, {"x-api-key": KEY})):
        seen = rooms.output([*search, *fetch], process=process)

    assert server.seen[0][2]["x-api-key"] == KEY
    assert "x-api-key: ***" in seen
    assert KEY not in seen


def test_many_large_transfers_pass_at_once_and_unchanged(rooms, web):
    server, process, body = web(lambda request: request.reply(request.body)), rooms.new(), os.urandom(1_000_000)
    server.socket.listen(64)
    code = f"""
import concurrent.futures, hashlib, sys
body = sys.stdin.buffer.read()
def echo(_):
    return hashlib.sha256(urlopen("{MODEL_URL}/echo", body).read()).hexdigest()
print(*concurrent.futures.ThreadPoolExecutor(20).map(echo, range(20)))
"""
    with gateway(rooms, process, model=Model(server.url, {})):
        digests = rooms.output(python(code), process=process, stdin=body).split()

    assert digests == [hashlib.sha256(body).hexdigest()] * 20


def test_a_mirror_on_the_hosts_loopback_is_reached_at_its_own_url(rooms, web, monkeypatch):
    mirror, process = web(), rooms.new()
    monkeypatch.setenv("PIP_INDEX_URL", f"{mirror.url}/simple")
    fetch = python("import os; print(urlopen(os.environ['PIP_INDEX_URL']).read().decode())")

    with gateway(rooms, process, public=True):
        assert rooms.output(fetch, process=process) == "hello\n"
    assert process.hosts().used == [mirror.host]

    with gateway(rooms, process := rooms.new()):
        assert rooms.run(fetch, process=process).ending().code == 1
    assert process.hosts().refused == [mirror.host]


def test_a_room_waits_for_a_killed_gateway_to_come_back(rooms, web):
    server, process = web(), rooms.new()
    command = [sys.executable, "-c", GATEWAY, rooms.gateway, process.journal, server.url]
    os.mkfifo(rooms.tree / "go")
    ask = f"print(urlopen('{MODEL_URL}/v1').read().decode(), flush=True)"
    rooms.start(python(f"{ask}\nopen('go').read()\n{ask}"), process)

    for answers in (1, 2):
        with subprocess.Popen(command) as serving_process:
            try:
                wait_until(lambda answers=answers: process.output().stdout == "hello\n" * answers)
            finally:
                serving_process.kill()
        if answers == 1:
            wait_until(lambda: process.quiet_for() > 0.6)
            (rooms.tree / "go").write_text("")
            wait_until(lambda: process.quiet_for() < 0.3)

    assert finish(process).ending().code == 0


def test_a_model_request_in_flight_is_a_sign_of_life(rooms, web):
    release = threading.Event()
    server, process = web(lambda request: release.wait(120) and request.reply()), rooms.new()

    with gateway(rooms, process, model=Model(server.url, {})):
        rooms.start(python(f"urlopen('{MODEL_URL}/v1').read(); import time; time.sleep(120)"), process)
        wait_until(lambda: server.seen)
        process.quiet_for()
        asked = time.time()
        wait_until(lambda: time.time() - process.quiet_for() > asked + 1.5, seconds=20)
        release.set()

        assert wait_until(lambda: process.quiet_for() > 0.8)
