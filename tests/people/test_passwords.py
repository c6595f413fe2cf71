from datetime import timedelta

import pytest
import time_machine
from allauth.mfa.models import Authenticator
from django.test import Client
from django.utils import timezone

from reviewqueue.notices import codes
from tests.pages.browsing import PASSWORD
from tests.pages.conftest import signed_in
from tests.people.steps import NEW_PASSWORD, add_app, api_of, by_password, code_of, is_signed_in, link_in, shown
from trident.accounts.actions import OPERATOR, invite_first_admin
from trident.audit.models import Entry

SECOND_FACTOR = "/login/second-factor"


@pytest.fixture
def writer(db):
    return signed_in("writer")


def test_guessing_a_password_is_cut_off_for_a_while_without_locking_out_others(admin, writer):
    for _ in range(10):
        by_password("writer", "wrong")
    assert "too many tries" in by_password("writer").answer.text
    assert is_signed_in(by_password("admin"))
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert is_signed_in(by_password("writer"))


def test_guessing_names_is_cut_off_by_address(client, writer):
    for number in range(30):
        client.post("/login", {"username": f"guess-{number}", "password": "wrong"}, REMOTE_ADDR="192.0.2.1")
    right = {"username": "writer", "password": PASSWORD}
    assert "too many tries" in client.post("/login", right, REMOTE_ADDR="192.0.2.1").text
    assert client.post("/login", right, REMOTE_ADDR="192.0.2.2").status_code == 302


def test_an_authenticator_app_is_asked_for_and_each_code_works_once(writer):
    secret = add_app(writer)
    recovery = shown(writer.get("/settings/sign-in/codes"), "codes").split()[0]
    assert secret not in str(list(Authenticator.objects.values("data")))
    for code in (code_of(secret, 1), recovery):
        first, second = by_password("writer"), by_password("writer")
        assert (first.answer.url, is_signed_in(first)) == (SECOND_FACTOR, False)
        first.post(SECOND_FACTOR, {"code": code})
        assert "Incorrect code" in second.post(SECOND_FACTOR, {"code": code}).text
        assert (is_signed_in(first), is_signed_in(second)) == (True, False)
    second.post("/logout")
    assert second.get("/login").status_code == 200


def test_no_link_goes_round_a_second_factor(writer):
    secret = add_app(writer)
    phone, browser = Client(), Client()
    assert phone.post(f"/phone/{codes.issue(writer.user)}").url == SECOND_FACTOR
    assert not is_signed_in(phone)
    assert phone.post(SECOND_FACTOR, {"code": code_of(secret, 1)}).url == "/notices"

    welcome = f"/welcome/{invite_first_admin(OPERATOR)}"
    assert browser.post(welcome, {"username": "writer", **NEW_PASSWORD}).url == SECOND_FACTOR
    reset = link_in(signed_in("admin", is_superuser=True).post("/settings/people/writer", {"do": "reset"}))
    assert browser.post(reset, NEW_PASSWORD).url == SECOND_FACTOR
    assert not is_signed_in(browser)


def test_a_session_from_a_phones_code_cannot_change_the_ways_in_unconfirmed(writer):
    phone = Client()
    phone.post(f"/phone/{codes.issue(writer.user)}")
    assert phone.get("/settings/sign-in/passkeys").url.startswith("/confirm?")
    assert by_password("writer").get("/settings/sign-in/app").status_code == 200


def test_a_reset_link_works_once_and_ends_whatever_the_old_password_began(admin, writer, client):
    add_app(writer)
    code = codes.issue(writer.user)
    replaced = link_in(admin.post("/settings/people/writer", {"do": "reset"}))
    link = link_in(admin.post("/settings/people/writer", {"do": "reset", "drop_factors": "on"}))
    assert client.get(replaced).status_code == 410
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert client.get(link).status_code == 410
    assert "too common" in client.post(link, {"password": "password", "again": "password"}).text
    assert is_signed_in(writer)

    client.post(link, NEW_PASSWORD)
    assert (is_signed_in(client), is_signed_in(writer), codes.holder(code)) == (True, False, None)
    assert Client().post(link, NEW_PASSWORD).status_code == 410
    assert Entry.objects.get(action="password.reset").detail["link_from"] == "admin"


def test_changing_a_password_signs_out_the_other_browsers(writer):
    other, new = by_password("writer"), NEW_PASSWORD["password"]
    change = {"oldpassword": PASSWORD, "password1": new, "password2": new}
    assert "Saved" in writer.post("/settings/sign-in/password", change, follow=True).text
    assert (is_signed_in(writer), is_signed_in(other), is_signed_in(by_password("writer", new))) == (True, False, True)
    assert Entry.objects.filter(action="password.changed").count() == 1


def test_replacing_a_password_revokes_the_accounts_tokens_but_a_first_password_does_not(admin, writer):
    def reset(name):
        Client().post(link_in(admin.post(f"/settings/people/{name}", {"do": "reset"})), NEW_PASSWORD)

    def works(api):
        return api.send("get", "/token").status_code == 200

    token, script, new = api_of("writer"), api_of("script"), NEW_PASSWORD["password"]
    writer.post("/settings/sign-in/password", {"oldpassword": PASSWORD, "password1": new, "password2": new})
    assert not works(token)
    token = api_of("writer")
    reset("writer"), reset("script")
    assert (works(token), works(script)) == (False, True)


def test_signing_in_leads_only_to_this_instance(writer):
    def lands(after):
        return Client().post("/login", {"username": "writer", "password": PASSWORD, "next": after}).url

    assert [lands(each) for each in ("/runs", "http://localhost/", "//127.0.0.1/")] == ["/runs", "/", "/"]


@pytest.mark.parametrize("name", ["Operator", "TRIDENT", "ÉMILE"])
def test_no_account_can_pass_for_another_or_for_trident_in_the_records(db, client, name):
    signed_in("émile")
    welcome = f"/welcome/{invite_first_admin(OPERATOR)}"
    assert "This name is taken" in client.post(welcome, {"username": name, **NEW_PASSWORD}).text
