import pytest
from django.test import Client

from tests.pages.browsing import PASSWORD
from tests.people.steps import add_app, api_of, code_of, is_signed_in, link_in
from tests.support.github.oauth import CLIENT, consent
from trident.accounts.models import Provider, User
from trident.accounts.ways import links_of
from trident.audit.models import Entry


@pytest.fixture
def acme(admin, issuer):
    assert admin.post("/settings/providers", issuer.provider).url == "/settings/providers/acme-id"
    return issuer


def through(client, path, login, **form):
    return client.get(consent(client.post(path, form), login))


def link(client, key, login):
    client.post("/confirm", {"password": PASSWORD})
    return through(client, f"/settings/sign-in/links/{key}", login)


def test_a_service_signs_no_one_up_and_a_matching_address_links_no_one(admin, acme, client):
    User.objects.update(email="admin@example.com")
    assert "not linked to anyone" in through(client, "/login/with/acme-id", "admin").text
    assert (is_signed_in(client), User.objects.count(), links_of().count()) == (False, 1, 0)


def test_github_signs_in_by_its_id_and_still_asks_for_the_second_factor(admin, github, client):
    api_of("admin").send("post", "/sign-in-providers", kind="github", url=github.url, **CLIENT)
    link(admin, "github", "owner")
    assert "Linked to owner" in admin.get("/settings/sign-in").text
    github.users["renamed"] = github.users.pop("owner")
    assert through(Client(), "/login/with/github", "owner").status_code == 403
    assert through(client, "/login/with/github", "renamed", next="/runs").url == "/runs"

    add_app(admin)
    assert through(client, "/login/with/github", "renamed").url == "/login/second-factor"
    admin.post("/settings/sign-in/links/github/remove")
    assert through(Client(), "/login/with/github", "renamed").status_code == 403


def test_a_sign_in_waits_for_its_second_factor_only_while_its_service_is_there(admin, acme):
    link(admin, "acme-id", "first")
    secret, early, late = add_app(admin), Client(), Client()
    for client in (early, late):
        through(client, "/login/with/acme-id", "first")
    early.post("/login/second-factor", {"code": code_of(secret, 1)})
    admin.post("/settings/providers/acme-id", {"remove": ""})
    assert (is_signed_in(early), late.get("/login/second-factor").url) == (True, "/login")


def test_an_invitation_is_accepted_with_a_service_and_no_password(admin, acme, client):
    link(admin, "acme-id", "first")
    invitation = link_in(admin.post("/settings/invitations", {"note": "A newcomer", "days": 7}))
    form = {"username": "newcomer", "provider": "acme-id"}
    assert "already linked" in through(client, invitation, "first", **form).text
    too_late = Client()
    answer = consent(too_late.post(invitation, form | {"username": "another"}), "third")

    assert through(client, invitation, "second", **form).url == "/"
    assert "has been used" in too_late.get(answer).text
    assert "only way to sign in" in client.post("/settings/sign-in/links/acme-id/remove", follow=True).text
    assert client.get("/settings/sign-in/password/new").status_code == 200
    assert sorted(User.objects.values_list("username", flat=True)) == ["admin", "newcomer"]


@pytest.mark.parametrize("claims", [{"aud": "another"}, {"iss": "http://127.0.0.1"}, {"exp": 1}])
def test_a_token_that_is_not_for_trident_signs_no_one_in(admin, acme, client, claims):
    link(admin, "acme-id", "first")
    acme.claims = claims
    assert "did not confirm" in through(client, "/login/with/acme-id", "first").text


@pytest.mark.long
@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_the_secret_is_sent_in_the_way_that_the_client_is_registered_for(admin, issuer, monkeypatch, method):
    monkeypatch.setitem(CLIENT, "secret", "a+secret:100%41")
    admin.post("/settings/providers", issuer.provider | CLIENT)
    issuer.method = method
    link(admin, "acme-id", "first")

    for offered in ([method], ["client_secret_post", "client_secret_basic"]):
        issuer.metadata = {"token_endpoint_auth_methods_supported": offered}
        assert through(Client(), "/login/with/acme-id", "first").url == "/"
    admin.post("/settings/providers/acme-id", CLIENT | {"secret": "another secret"})
    assert "did not confirm" in through(Client(), "/login/with/acme-id", "first").text


def test_an_answer_counts_only_in_the_browser_that_asked(admin, acme, client):
    link(admin, "acme-id", "first")
    assert Client().get(consent(client.post("/login/with/acme-id"), "first")).status_code == 400
    acme.metadata = {"authorization_endpoint": "javascript:alert(1)"}
    assert "alert(1)" not in client.post("/login/with/acme-id").text


def test_the_secret_is_sealed_and_links_go_with_their_service(admin, acme, client):
    api = api_of("admin")
    link(admin, "acme-id", "first")
    stored = [*Provider.objects.values(), *Entry.objects.values(), api.send("get", "/sign-in-providers").json()]
    assert "app's secret" not in str(stored)
    api.send("patch", "/sign-in-providers/acme-id", secret="a wrong one")
    assert "did not confirm" in through(client, "/login/with/acme-id", "first").text

    admin.post("/settings/providers/acme-id", {"remove": ""})
    assert "https" in api.send("post", "/sign-in-providers", **acme.provider | {"url": "http://id.test"}).text
    api.send("post", "/sign-in-providers", **acme.provider)
    assert "not linked" in through(client, "/login/with/acme-id", "first").text
