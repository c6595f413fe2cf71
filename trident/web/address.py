"""Where people reach Trident from other machines. Hosts, origins, cookies and links all follow from this one URL."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from trident.sandbox.addresses import Endpoint

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
SCHEME_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
PLAIN_LOOPBACK = "trident.plain_loopback"

Respond = Callable[[HttpRequest], HttpResponse]


@dataclass(frozen=True)
class PublicUrl:
    """Spelt as a browser spells it in Host and Origin."""

    netloc: str

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = urlsplit(text)
        if parts.scheme != "https":
            raise ValueError("it must start with https://")
        if "@" in parts.netloc or parts.path not in ("", "/") or parts.query or parts.fragment:
            raise ValueError("it can hold only a host and a port")
        try:
            public = cls(str(Endpoint.of_url(text)).removesuffix(":443"))
        except ValueError:
            public = cls("")
        if not public.host:
            raise ValueError("its host or port is not valid")
        return public

    @classmethod
    def from_setting(cls, text: str) -> Self | None:
        try:
            return cls.parse(text.strip()) if text.strip() else None
        except ValueError as error:
            sys.exit(f"trident: TRIDENT_PUBLIC_URL cannot be used: {error}. Example: https://trident.example.com")

    @property
    def host(self) -> str:
        return split_domain_port(self.netloc)[0]

    @property
    def origin(self) -> str:
        return f"https://{self.netloc}"


def link(path: str) -> str:
    """For use outside a page. With no public URL, it works only on the server's own machine."""
    public = settings.TRIDENT_PUBLIC_URL
    return (public.origin if public else settings.TRIDENT_HOME.address.read_text()) + path


def is_own_origin(origin: str, host: str) -> bool:
    """The port counts too: a browser sends the session's cookie from a page on any port of the same host."""
    is_local = split_domain_port(host)[0] in LOOPBACK_HOSTS and origin.partition("://")[2] == host
    return is_local or origin in settings.CSRF_TRUSTED_ORIGINS


def behind_proxy(respond: Respond) -> Respond:
    """Makes a request that came through the proxy read as its sender made it. It goes before SecurityMiddleware."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if public := settings.TRIDENT_PUBLIC_URL:
            _read_through(request.META, public)
        response = respond(request)
        if request.is_secure():  # Django's settings cover only its own cookies.
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return middleware


def _read_through(said: dict[str, Any], public: PublicUrl) -> None:
    # Some proxies name no scheme, and some replace the host or drop its port.
    host, scheme = said.get("HTTP_HOST", ""), said.get(SCHEME_HEADER[0])
    is_local = split_domain_port(host)[0] in LOOPBACK_HOSTS
    if host in (public.netloc, public.host) or (is_local and (scheme or said.get("HTTP_ORIGIN") == public.origin)):
        said["HTTP_HOST"] = public.netloc
    elif is_local:
        said[PLAIN_LOOPBACK] = True
    said.setdefault(*SCHEME_HEADER)
    # Only the last entry is the proxy's own word, and a peer on the internet is no proxy of ours.
    with suppress(ValueError):
        if not ip_address(said.get("REMOTE_ADDR", "")).is_global:
            said["REMOTE_ADDR"] = str(ip_address(said.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()))


def on_loopback(respond: Respond) -> Respond:
    """Plain HTTP on the server's own machine keeps working: it has passed SecurityMiddleware's redirect as if it were
    HTTPS, and from here on it is what it is. Its cookies cannot be secure ones."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if PLAIN_LOOPBACK not in request.META:
            return respond(request)
        del request.META[SCHEME_HEADER[0]]
        response = respond(request)
        for cookie in response.cookies.values():
            cookie["secure"] = ""
        return response

    return middleware
