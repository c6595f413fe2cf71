"""Sending a room's HTTP request on, to the model or to a host that it may reach."""

import os
import ssl
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache

import httpx

from trident.sandbox.addresses import Endpoint
from trident.sandbox.authorities import company_certificates
from trident.sandbox.grants import Model
from trident.sandbox.masking import CREDENTIAL_HEADER, Mask
from trident.sandbox.routes import CONNECT_TIMEOUT, Route, Routes

Headers = list[tuple[bytes, bytes]]

# A model may think for many minutes before its first byte.
TIMEOUT = httpx.Timeout(900, connect=CONNECT_TIMEOUT).as_dict()
HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
    *(b"te", b"trailer", b"transfer-encoding", b"upgrade", b"expect", b"host"),
}


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Headers
    body: Iterable[bytes] | None


@dataclass(frozen=True)
class Response:
    status: int
    reason: bytes
    headers: Headers
    body: Iterable[bytes]


def _passed_on(headers: Headers, *dropped: bytes) -> Headers:
    if any(name.lower() == b"transfer-encoding" for name, _ in headers):
        dropped += (b"content-length",)
    return [(name, value) for name, value in headers if name.lower() not in HOP_BY_HOP and name.lower() not in dropped]


class Upstream:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        if company := company_certificates(os.environ):
            routes.tls.load_verify_locations(cadata=company)
        self._transport = cache(self._new_transport)

    def _new_transport(self, proxy: str | None, *, secure: bool, pooled: bool) -> httpx.HTTPTransport:
        if proxy and not proxy.lower().startswith(("http://", "https://")):
            raise OSError("the operator's proxy must be an http:// URL")
        # Loading the certificates takes longer than a whole plain request.
        tls = self.routes.tls if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=64 if pooled else 0)
        return httpx.HTTPTransport(verify=tls, proxy=proxy, limits=limits)

    @contextmanager
    def model(self, model: Model, request: Request) -> Iterator[Response]:
        url = httpx.URL(model.base_url.rstrip("/") + request.target)
        passed = _passed_on(request.headers, b"accept-encoding", b"range")
        headers = httpx.Headers([header for header in passed if not CREDENTIAL_HEADER.search(header[0].decode())])
        headers.update({"Host": url.netloc.decode(), "Accept-Encoding": "identity", **model.headers})
        sent = httpx.Request(
            request.method, url, headers=headers, content=request.body, extensions={"timeout": TIMEOUT}
        )
        proxy = self.routes.proxy(url.scheme, Endpoint.of_url(model.base_url))
        transport = self._transport(proxy, secure=url.scheme == "https", pooled=True)
        with closing(transport.handle_request(sent)) as answer:
            mask = Mask(model.headers, failure=answer.is_error)
            # The body is decoded, since a key could not be found in a compressed one.
            kept = _passed_on(answer.headers.raw, b"content-encoding", b"content-length", b"set-cookie")
            masked = [(name, mask.apply(value)) for name, value in kept]
            reason = mask.apply(answer.reason_phrase.encode())
            yield Response(answer.status_code, reason, masked, mask.stream(answer.iter_bytes()))

    @contextmanager
    def host(self, route: Route, request: Request) -> Iterator[Response]:
        with closing(self._send(route, request)) as answer:
            headers = _passed_on(answer.headers.raw)
            yield Response(answer.status_code, answer.reason_phrase.encode(), headers, answer.iter_raw())

    def _send(self, route: Route, request: Request) -> httpx.Response:
        url = httpx.URL(request.target)
        headers = [(b"Host", url.netloc), *_passed_on(request.headers)]
        extensions = {"timeout": TIMEOUT, "sni_hostname": route.endpoint.host}
        # Not pooled: a connection to an address was verified for one name only.
        transport = self._transport(route.proxy, secure=url.scheme == "https", pooled=False)

        def send(host: str) -> httpx.Response:
            pinned = url.copy_with(host=host, port=route.endpoint.port)
            sent = httpx.Request(request.method, pinned, headers=headers, content=request.body, extensions=extensions)
            return transport.handle_request(sent)

        *others, last = [route.endpoint.host] if route.proxy else route.addresses
        for address in others:
            try:
                return send(address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return send(last)
