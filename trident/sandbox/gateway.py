"""The only way out of a room: one unix socket, served by one process for the whole host."""

import resource
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from trident.sandbox.connection import Connection
from trident.sandbox.grants import Grant, Model
from trident.sandbox.room import SOCKET_NAME
from trident.sandbox.routes import Routes
from trident.sandbox.upstream import Upstream

__all__ = ["Grant", "Lookup", "Model", "serve", "serving"]

Lookup = Callable[[str], Grant | None]

MAX_GREETING = 1024
GREETING_TIMEOUT = 30
# So that one room cannot use up the threads and descriptors that all rooms share.
MAX_CONNECTIONS_PER_ROOM = 512
# macOS may refuse more than the first.
DESCRIPTORS = (10240, 65536)


class Gateway(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, folder: Path, lookup: Lookup) -> None:
        self.lookup = lookup
        self.upstream = Upstream(Routes())
        self.clients: dict[socket.socket, str] = {}
        # Running rooms have this folder mounted, so it is kept and only the socket is replaced.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / SOCKET_NAME).unlink(missing_ok=True)
        # A socket's address holds about 100 bytes, so it is bound through a short link.
        with tempfile.TemporaryDirectory(dir="/tmp") as short:
            Path(short, "to").symlink_to(folder.absolute())
            super().__init__(f"{short}/to/{SOCKET_NAME}", socketserver.BaseRequestHandler)
        (folder / SOCKET_NAME).chmod(0o600)

    def finish_request(self, request: socket.socket, client_address: object) -> None:  # type: ignore[override]
        ticket, _, forward = _greeting(request).partition(" ")
        if not ticket or list(self.clients.values()).count(ticket) >= MAX_CONNECTIONS_PER_ROOM:
            return
        self.clients[request] = ticket
        try:
            connection = Connection(request, self.lookup(ticket), self.upstream)
            if forward:
                connection.serve_forward(forward)
            else:
                connection.serve()
        finally:
            del self.clients[request]


def _greeting(client: socket.socket) -> str:
    client.settimeout(GREETING_TIMEOUT)
    with suppress(OSError, UnicodeError), client.makefile("rb", buffering=0) as reader:
        line = reader.readline(MAX_GREETING).decode("ascii")
        client.settimeout(None)
        if line.endswith("\n") and line[:-1].isprintable():
            return line[:-1]
    return ""


def serve(folder: Path, lookup: Lookup) -> NoReturn:
    """Serve every room of this host. `lookup` turns a ticket into its grant, once on each connection's thread."""
    # The usual soft limit of 1,024 is too few for fifty rooms.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        for wanted in DESCRIPTORS:
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, wanted)), hard))
    gateway = Gateway(folder, lookup)
    while True:
        gateway.handle_request()


@contextmanager
def serving(folder: Path, lookup: Lookup) -> Iterator[None]:
    """Serve on a thread. Leaving the block cuts every connection, as the death of a gateway would."""
    with Gateway(folder, lookup) as gateway:
        threading.Thread(target=gateway.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            gateway.shutdown()
            for client in list(gateway.clients):
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)
