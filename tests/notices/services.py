"""Stand-ins on loopback for a push service, a chat service, a mail server and a TLS proxy."""

import base64
import email
import email.policy
import json
import os
import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from types import SimpleNamespace

import http_ece
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from tests.pages.browsing import member
from tests.support.instance import eventually

PUBLIC_HOST = "trident.localhost"


def certificate(folder):
    """A self-signed one for loopback: its file, and a server's context."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={PUBLIC_HOST}")
    hosts = x509.SubjectAlternativeName([x509.DNSName(PUBLIC_HOST), x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    path = folder / "loopback.pem"
    path.write_bytes(
        signed.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return SimpleNamespace(path=str(path), context=context)


@contextmanager
def serving(handler, tls=None, host="127.0.0.1", **state):
    with ThreadingHTTPServer((host, 0), handler) as server:
        if tls:
            server.socket = tls.context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        vars(server).update(received=[], port=server.server_port, **state)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Inbox(BaseHTTPRequestHandler):
    """Keeps each POST, and answers with its server's `status` once `answering` is set."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        self.server.answering.wait()
        with suppress(OSError):
            self.send_response(self.server.status)
            self.send_header("Location", self.server.location)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def inbox(tls=None, host="127.0.0.1"):
    answering = threading.Event()
    answering.set()
    with serving(Inbox, tls, host, status=200, location="", answering=answering) as server:
        try:
            yield server
        finally:
            answering.set()


def arrives(server, count):
    """The request of that number, counted from 1."""
    eventually(lambda: len(server.received) >= count, f"request {count}")
    return server.received[count - 1]


class Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


class Proxy(socketserver.BaseRequestHandler):
    """Ends TLS, and passes one request or socket to its server's `target` with the `headers` replaced."""

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as inner:
            data = b""
            while b"\r\n\r\n" not in data:
                if not (more := self.request.recv(65536)):
                    return
                data += more
            inner.sendall(self.rewritten(data))
            other = {self.request: inner, inner: self.request}
            while True:
                ready = self.request if self.request.pending() else select.select(list(other), [], [])[0][0]
                if not (data := ready.recv(65536)):
                    return
                other[ready].sendall(data)

    def rewritten(self, data):
        head, _, body = data.partition(b"\r\n\r\n")
        first, *lines = head.decode().split("\r\n")
        headers = dict(line.split(": ", 1) for line in lines) | self.server.headers
        if "Upgrade" not in headers:
            headers["Connection"] = "close"
        return "\r\n".join([first, *(f"{name}: {value}" for name, value in headers.items()), "", ""]).encode() + body


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Phone:
    """A browser's side of a push subscription."""

    def __init__(self, service):
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self.subscription = {
            "endpoint": f"https://127.0.0.1:{service.port}/push/{os.urandom(8).hex()}",
            "p256dh": encoded(self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)),
            "auth": encoded(self._auth),
        }

    def decrypt(self, request):
        return json.loads(http_ece.decrypt(request.body, private_key=self._key, auth_secret=self._auth))


def new_admin(instance):
    """Only an admin's notices may go to loopback."""
    name = member(instance)
    instance.command("token", name, "--admin", check=True)
    return name
