"""All that follows from the public URL."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.http import HttpResponse
from django.middleware.security import SecurityMiddleware

from trident.web.address import SCHEME_HEADER, PublicUrl, behind_proxy, on_loopback

PUBLIC = "https://box.test:8443"


def test_the_deployment_checks_are_clean_with_only_the_public_url_set(tmp_path):
    env = os.environ | {"TRIDENT_HOME": str(tmp_path), "TRIDENT_PUBLIC_URL": PUBLIC}
    check = [
        sys.executable,
        Path(__file__).parents[2] / "manage.py",
        "check",
        "--deploy",
        "--settings=trident.settings",
    ]
    done = subprocess.run(check, env=env, capture_output=True, text=True)
    assert done.stdout == "System check identified no issues (0 silenced).\n", done.stderr


@pytest.fixture
def ask(settings, rf):
    settings.TRIDENT_PUBLIC_URL, settings.ALLOWED_HOSTS = PublicUrl.parse(PUBLIC), ["box.test", "127.0.0.1"]
    settings.SECURE_PROXY_SSL_HEADER, settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = (
        SCHEME_HEADER,
        True,
        1,
    )

    def view(request):
        response = HttpResponse(f"{request.build_absolute_uri('/')} {request.META['REMOTE_ADDR']}")
        response.set_cookie("session", secure=True)
        response.set_cookie("other")
        return response

    chain = behind_proxy(SecurityMiddleware(on_loopback(view)))
    return lambda host, peer="127.0.0.1", **more: chain(rf.get("/", HTTP_HOST=host, REMOTE_ADDR=peer, **more))


@pytest.mark.parametrize("host", ["box.test:8443", "box.test", "127.0.0.1:8000"])
def test_links_have_the_public_url_whatever_host_the_proxy_names(ask, host):
    answer = ask(host, HTTP_X_FORWARDED_PROTO="https")
    assert answer.text == f"{PUBLIC}/ 127.0.0.1"
    assert all(cookie["secure"] for cookie in answer.cookies.values())
    assert answer.has_header("Strict-Transport-Security")


def test_plain_http_is_redirected_except_on_loopback(ask):
    assert ask("box.test", HTTP_X_FORWARDED_PROTO="http")["Location"] == f"{PUBLIC}/"
    answer = ask("127.0.0.1:8000")
    assert answer.text == "http://127.0.0.1:8000/ 127.0.0.1"
    assert not answer.cookies["session"]["secure"]
    assert not answer.has_header("Strict-Transport-Security")


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("127.0.0.1", "192.0.2.1, 2001:db8::7", "2001:db8::7"),
        ("172.18.0.2", "192.0.2.1", "192.0.2.1"),
        ("172.18.0.2", "nonsense", "172.18.0.2"),
        ("1.2.3.4", "192.0.2.1", "1.2.3.4"),
    ],
)
def test_the_client_is_whom_a_nearby_proxy_names_last(ask, peer, forwarded, client):
    assert ask("box.test", peer, HTTP_X_FORWARDED_FOR=forwarded).text == f"{PUBLIC}/ {client}"
