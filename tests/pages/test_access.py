import pytest
from django.test import Client

from tests.pages.browsing import PASSWORD
from tests.pages.records import fields, planned
from trident.accounts.actions import OPERATOR, invite_first_admin
from trident.accounts.models import User
from trident.projects.models import Agent

OF_A_RUN = ["/runs/{run}", "/runs/{run}/diff", "/runs/{run}/contract", "/runs/{run}/receipt", "/decisions/{card}"]
FOR_ADMINS = ["/start", "/settings/new-agent", "/settings/agents/{agent}", "/settings/new-project"]
FOR_ADMINS += ["/settings/projects/tally"]


@pytest.fixture
def ids(new_run):
    card = planned(new_run())
    return {"run": card.job_id, "card": card.pk, "agent": Agent.objects.get().pk}


def test_the_first_run_link_creates_the_admin_once_and_signs_them_in(client, db):
    link = f"/welcome/{invite_first_admin(OPERATOR)}"
    assert "link that the server printed" in client.get("/login").text
    account = {"username": "owner", "password": PASSWORD, "again": PASSWORD}
    assert "Run the scripted sample" in client.post(link, account, follow=True).text

    again = Client().post(link, account | {"username": "second"})
    assert (again.status_code, "has been used" in again.text) == (410, True)
    assert User.objects.get().is_admin
    assert "link that the server printed" not in Client().get("/login").text


def test_the_first_admin_goes_straight_to_the_queue_if_work_was_started_from_a_terminal(client, admin, new_run):
    new_run()
    User.objects.update(password="!")

    account = {"username": "owner", "password": PASSWORD, "again": PASSWORD}
    assert client.post(f"/welcome/{invite_first_admin(OPERATOR)}", account).url == "/"


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"again": "another"}, "differ"), ({"password": "x", "again": "x"}, "too short"), ({"username": "a b"}, "valid")],
)
def test_a_bad_first_account_keeps_the_name_and_the_link(client, db, change, problem):
    link = f"/welcome/{invite_first_admin(OPERATOR)}"
    account = {"username": "owner", "password": PASSWORD, "again": PASSWORD} | change
    refused = client.post(link, account)
    assert problem in refused.text
    assert fields(refused)["username"] == account["username"]
    assert client.get(link).status_code == 200


def test_signing_in_returns_to_the_page_that_was_wanted_and_signing_out_ends_it(client, admin):
    form = fields(client.get("/runs", follow=True)) | {"username": "admin"}
    assert "correct name and password" in client.post("/login", form | {"password": "wrong"}).text
    assert client.post("/login", form | {"password": PASSWORD}).url == "/runs"
    client.post("/logout")
    assert client.get("/runs").status_code == 302


def test_every_page_needs_a_login(client, ids):
    for path in ["/", "/runs", "/briefs/new", "/settings", *OF_A_RUN, *FOR_ADMINS]:
        assert client.get(path.format(**ids)).url.startswith("/login?"), path


def test_a_project_does_not_exist_for_an_outsider(people, ids):
    for path in [*OF_A_RUN, "/runs?project=tally"]:
        assert people.viewer.get(path.format(**ids)).status_code == 200, path
        assert people.outsider.get(path.format(**ids)).status_code == 404, path
    for path in ["/", "/runs", "/briefs/new", "/settings"]:
        assert "tally" not in people.outsider.get(path).text, path


def test_a_number_too_large_for_the_database_is_not_found(admin, ids):
    paths = [path.format(run=2**70, card=2**70) for path in OF_A_RUN] + [f"/runs/{ids['run']}/attempts/{2**70}"]
    assert {admin.get(path).status_code for path in paths} == {404}


def test_only_an_admin_reaches_the_settings(admin, people, ids):
    for path in FOR_ADMINS:
        assert admin.get(path.format(**ids)).status_code == 200, path
        assert "Only an admin" in people.maintainer.get(path.format(**ids)).text, path
    for path in [*FOR_ADMINS, "/start/sample", "/settings/install/claude", "/settings/agents/{agent}/remove"]:
        assert people.maintainer.post(path.format(**ids)).status_code == 403, path


def test_only_a_maintainer_has_buttons_that_decide_or_stop(people, ids):
    card, run = "/decisions/{card}".format(**ids), "/runs/{run}".format(**ids)
    for client, allowed in [(people.maintainer, True), (people.author, False), (people.viewer, False)]:
        assert ('name="action"' in client.get(card).text) == allowed
        assert (f"{run}/stop" in client.get(run).text) == allowed
    for path in [card, f"{run}/stop", f"{run}/resume"]:
        assert people.author.post(path, {"action": "approve"}).status_code == 403


def test_a_decision_needs_a_post_with_its_token(admin, ids):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin.user)
    card = "/decisions/{card}".format(**ids)
    assert "out of date" in strict.post(card, {"action": "approve"}).text
    assert strict.get("/runs/{run}/stop".format(**ids)).status_code == 405
    assert 'value="approve"' in strict.get(f"{card}?action=approve").text


def test_error_pages_are_tridents_own_and_carry_the_policy(admin, settings):
    missing = admin.get("/nowhere")
    assert "There is no such page" in missing.text
    assert missing["Content-Security-Policy"].startswith("default-src 'self';")
    settings.LOGIN_URL = "a name that no route has"
    assert "Trident hit an error" in Client(raise_request_exception=False).get("/").text
