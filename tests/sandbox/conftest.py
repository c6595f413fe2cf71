import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trident.sandbox import backends
from trident.sandbox.process import Process
from trident.sandbox.room import Room

TICKET = "the-ticket"


def wait_until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.005)
    return value


def finish(process):
    wait_until(lambda: process.state() == "ended")
    return process


class Rooms:
    """Real rooms on one data folder. A command given as text is a shell script."""

    def __init__(self, data):
        self.data = data
        self.tree, self.home, self.objects, self.tools = (data / name for name in ("tree", "home", "objects", "tools"))
        for folder in (self.tree, self.home, self.objects, self.tools):
            folder.mkdir(parents=True)
        self.gateway = data / "gateway"
        self.marker, self.bell = data / "spool/marker", data / "bell"
        self.sandbox = backends.chosen(data, self.tools)
        self.processes = []

    def wrap(self, command, writable=True, **more):
        argv = ["sh", "-c", command] if isinstance(command, str) else command
        return self.sandbox.wrap(Room(argv, self.tree, writable, self.home, self.objects, self.gateway, TICKET, **more))

    def new(self):
        self.processes.append(Process(self.data / f"attempts/{len(self.processes)}"))
        return self.processes[-1]

    def start(self, command, process=None, stdin=b"", deadline=120, **more):
        process = process or self.new()
        process.start(self.wrap(command, **more), stdin=stdin, deadline=deadline, marker=self.marker, bell=self.bell)
        return process

    def run(self, command, **more):
        return finish(self.start(command, **more))

    def output(self, command, **more):
        process = self.run(command, **more)
        assert process.ending().code == 0, (process.ending(), process.output())
        return process.output().stdout


@pytest.fixture(params=["bubblewrap", pytest.param("runtime", marks=pytest.mark.long)])
def make_rooms(request, monkeypatch):
    monkeypatch.setenv("TRIDENT_SANDBOX", request.param)
    made = []

    def make(data):
        made.append(Rooms(data))
        return made[-1]

    yield make
    for rooms in made:
        for process in rooms.processes:
            process.remove()


@pytest.fixture
def rooms(make_rooms, tmp_path):
    return make_rooms(tmp_path / "data")


@pytest.fixture
def operator_home(tmp_path, monkeypatch):
    (home := tmp_path / "operator").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    for name in list(os.environ):
        if name.upper().startswith(("XDG_", "PIP_", "NPM_", "UV_", "CARGO_", "RUSTUP_", "PYENV_", "NVM_")):
            monkeypatch.delenv(name)
    return home


@pytest.fixture(autouse=True)
def no_operator_network_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name in ("TRIDENT_PRIVATE_HOSTS", "TRIDENT_ROOM_PATHS"):
            monkeypatch.delenv(name)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle_any(self):
        if self.headers["Transfer-Encoding"] == "chunked":
            sizes = iter(lambda: int(self.rfile.readline(), 16), 0)
            self.body = b"".join(self.rfile.read(size + 2)[:-2] for size in sizes)
            self.rfile.readline()
        else:
            self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.seen.append((self.command, self.path, self.headers, self.body))
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = do_CONNECT = handle_any

    def reply(self, body=b"hello", status=200, **headers):
        self.begin(status, **headers, Content_Length=len(body))
        if self.command != "HEAD":
            self.wfile.write(body)

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    """Start a loopback server, which keeps the requests that it has `seen`."""
    servers = []

    def start(answer=Handler.reply, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.seen, server.host = answer, [], f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
