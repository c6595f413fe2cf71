"""The public URL, sign-in codes and shared text."""

import os
import re
import subprocess
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db.models import F
from django.test import Client

from reviewqueue.notices.models import SignInCode
from tests.pages.records import fields
from tests.support.instance import TRIDENT
from trident.accounts.models import User
from trident.web.address import PublicUrl, is_own_origin


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("HTTPS://Trident.Example.test:443/", "https://trident.example.test"),
        ("https://box.test:8443", "https://box.test:8443"),
        ("https://[FD00:0::1]:8443", "https://[fd00::1]:8443"),
    ],
)
def test_the_public_url_is_spelt_as_a_browser_spells_its_origin(text, origin):
    assert PublicUrl.parse(text).origin == origin


@pytest.mark.parametrize(
    "text",
    [
        *("box.test", "http://box.test", "https://", "https://box.test/trident", "https://*.test", "https://a b"),
        *("https://a:b@box.test", "https://box.test:port", "https://box.test:0", "https://[::1", "https://a_b.test"),
    ],
)
def test_a_malformed_public_url_is_refused(text):
    with pytest.raises(SystemExit, match="TRIDENT_PUBLIC_URL cannot be used"):
        PublicUrl.from_setting(text)


def test_a_malformed_public_url_stops_the_start_with_one_clear_line(tmp_path):
    env = os.environ | {"TRIDENT_HOME": str(tmp_path), "TRIDENT_PUBLIC_URL": "box.test"}
    ended = subprocess.run([TRIDENT, "serve", "--port", "0"], env=env, capture_output=True, text=True, timeout=60)
    [line] = ended.stderr.splitlines()
    assert (ended.returncode, "must start with https://" in line) == (1, True)


def test_a_socket_is_taken_from_the_public_origin_and_loopback_only(settings):
    settings.CSRF_TRUSTED_ORIGINS = ["https://box.test"]
    assert is_own_origin("https://box.test", "127.0.0.1:8000")
    assert is_own_origin("http://localhost:8000", "localhost:8000")
    for origin in ("http://box.test", "https://box.test:8443", "null", ""):
        assert not is_own_origin(origin, "box.test")


def new_code(client):
    return re.search(r"https://trident\.localhost(/phone/[\w-]+)", client.post("/phone").text)[1]


def test_without_a_public_url_the_page_says_what_to_do_and_makes_no_code(admin):
    assert "TRIDENT_PUBLIC_URL" in admin.post("/phone").text
    assert not SignInCode.objects.exists()


def test_a_code_is_stored_hashed_outlasts_previews_and_works_once(admin, public):
    link, phone = new_code(admin), Client(enforce_csrf_checks=True)
    assert link.rpartition("/")[2] not in str(list(SignInCode.objects.values()))
    assert (phone.head(link).status_code, phone.post(link).status_code) == (200, 403)
    form = fields(phone.get(link))
    assert phone.get("/notices").status_code == 302
    assert phone.post(link, form, follow=True).context["user"] == admin.user
    assert Client().post(link).status_code == 410


VOIDS = {
    "time": lambda _: SignInCode.objects.update(expires=F("expires") - timedelta(minutes=2)),
    "a newer code": new_code,
    "signing out": lambda client: client.post("/logout"),
    "a closed account": lambda _: User.objects.update(is_active=False),
}


@pytest.mark.parametrize("cause", VOIDS)
def test_a_code_is_voided(admin, public, client, cause):
    link = new_code(admin)
    VOIDS[cause](admin)
    assert (client.get(link).status_code, client.post(link).status_code) == (410, 410)
    assert client.get("/notices").status_code == 302


@pytest.mark.parametrize(
    ("shared", "wish"),
    [
        (
            {"title": "Bug", "text": "Totals & <tax>", "url": "https://a.test"},
            "Bug\n\nTotals & <tax>\n\nhttps://a.test",
        ),
        ({"title": "Bug", "text": "Bug: https://a.test", "url": "https://a.test"}, "Bug: https://a.test"),
        ({"text": "é" * 8000}, "é" * 8000),
    ],
    ids=["parts", "repeats", "long"],
)
def test_shared_text_opens_the_editor(admin, shared, wish):
    target = admin.get("/manifest.webmanifest").json()["share_target"]
    opened = urlsplit(admin.get(target["action"], shared)["Location"])
    assert (opened.path, parse_qs(opened.query)) == ("/briefs/new", {"request": [wish]})
