"""Where people reach Trident from other machines. Hosts, origins, cookies and links all follow from this one URL."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from trident.sandbox.addresses import Endpoint

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
SCHEME_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")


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
    on_loopback = split_domain_port(host)[0] in LOOPBACK_HOSTS and origin.partition("://")[2] == host
    return on_loopback or origin in settings.CSRF_TRUSTED_ORIGINS


def behind_proxy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Cookies are secure request by request, since Django's own settings would break signing in on plain loopback."""

    def middleware(request: HttpRequest) -> HttpResponse:
        public, said = settings.TRIDENT_PUBLIC_URL, request.META
        # Some proxies name no scheme, and some replace the host.
        if public and (
            said.get("HTTP_HOST") in (public.netloc, public.host) or said.get("HTTP_ORIGIN") == public.origin
        ):
            said.update([SCHEME_HEADER])
        response = respond(request)
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return middleware
