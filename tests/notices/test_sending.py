"""Adding and testing devices and channels, with the real courier and services on loopback."""

import json
import subprocess
import sys
from dataclasses import asdict

import pytest
import requests
from django.contrib.sessions.models import Session

from reviewqueue.notices import sending
from reviewqueue.notices.courier import channel
from reviewqueue.notices.courier.parcel import Message, Parcel
from reviewqueue.notices.models import Destination, Failure, Preferences
from tests.notices.services import Mail, Phone, inbox, serving
from tests.pages.browsing import PASSWORD
from trident.accounts.models import User
from trident.projects.keys import seal

pytestmark = pytest.mark.usefixtures("public")

LOUD = "@everyone <!channel> <@U123> [pay](https://example.test) *now* _x_ `y` &#64;here snake_case"


def add(client, form="channel", **fields):
    return client.post("/notices", {"form": form, **fields}, follow=True)


def parcel(url):
    return Parcel("channel", url, Message(LOUD, [LOUD], "/runs"), "https://trident.localhost", "", True, [])


def test_a_channel_is_tested_when_it_is_added_and_its_url_is_never_shown_or_stored_plain(admin, chat):
    chat.status = 401
    page = add(admin, url=f"{chat.url}&optional=yes", name="Mine").text
    assert ("did not reach Mine · ntfy" in page, "401" in page, "secret-topic" in page) == (True, True, False)
    assert "secret-topic" not in str([*Destination.objects.values(), *Failure.objects.values()])

    chat.status = 200
    page = admin.post(f"/notices/{Destination.objects.get().pk}/test", follow=True).text
    assert ("accepted a test for Mine · ntfy" in page, "did not reach" in page) == (True, False)
    assert json.loads(chat.received[1].body)["message"] == "Notices reach you here.\nhttps://trident.localhost/notices"
    again = add(admin, url=f"{chat.url}&optional=yes").text
    assert ("already been added" in again, "secret-topic" in again) == (True, False)


def test_only_an_admin_may_send_into_the_servers_own_network(people, chat, push, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{chat.port}")
    for url in (chat.url, f"json://localhost:{chat.port}/"):
        assert "only an admin may use" in add(people.maintainer, url=url).text
    assert "only an admin may use" in add(people.maintainer, "device", **Phone(push).subscription).text
    assert (chat.received, push.received, Destination.objects.count()) == ([], [], 0)


def test_a_public_service_is_reached_but_cannot_redirect_to_the_server(chat):
    """Here loopback counts as public, but for one address that stands for the server's own."""
    courier = "import runpy, trident.sandbox.addresses as a; a.PRIVATE.clear(); "
    courier += "runpy.run_module('reviewqueue.notices.courier', run_name='__main__')"
    given = json.dumps(asdict(parcel(chat.url)) | {"may_be_private": False, "own_addresses": ["127.0.0.2"]})

    def result():
        return json.loads(subprocess.check_output([sys.executable, "-c", courier], input=given, text=True))["result"]

    assert result() == "sent"
    with inbox(host="127.0.0.2") as inside:
        chat.status, chat.location = 307, f"http://127.0.0.2:{inside.port}/"
        assert (result(), len(chat.received), inside.received) == ("refused", 2, [])


def test_a_private_channel_stops_when_its_person_is_no_longer_an_admin(admin, chat):
    mine = Destination.objects.create(kind="channel", owner=admin.user, sealed_address=seal(chat.url))
    User.objects.update(is_superuser=False)
    assert "only an admin may use" in admin.post(f"/notices/{mine.pk}/test", follow=True).text
    assert not chat.received


def test_a_service_that_hangs_is_given_up_on(admin, chat, monkeypatch):
    monkeypatch.setattr(sending, "DEADLINE_SECONDS", 1)
    chat.answering.clear()
    assert "gave no answer" in add(admin, url=f"{chat.url}&rto=600").text


def test_a_device_that_is_gone_is_removed_and_its_person_is_told(admin, push):
    assert "accepted a test for Pixel" in add(admin, "device", name="Pixel", **Phone(push).subscription).text
    push.status = 410
    assert "so it was removed" in admin.post(f"/notices/{Destination.objects.get().pk}/test", follow=True).text
    assert not Destination.objects.exists()
    assert "did not reach Pixel" in admin.get("/runs").text
    admin.post(f"/notices/failures/{Failure.objects.get().pk}/dismiss")
    assert "did not reach" not in admin.get("/runs").text


def test_signing_out_on_a_device_ends_its_notices_and_no_others(admin, push):
    other = Destination.objects.create(kind="device", owner=admin.user)
    add(admin, "device", **Phone(push).subscription)
    assert Destination.objects.count() == 2
    admin.post("/logout")
    assert Destination.objects.get() == other


@pytest.mark.parametrize("next_person", ["admin", "viewer"])
def test_a_device_is_still_known_after_its_session_has_ended(admin, people, push, next_person):
    add(admin, "device", **Phone(push).subscription)
    Session.objects.all().delete()
    admin.post("/login", {"username": next_person, "password": PASSWORD})
    assert Destination.objects.exists() == (next_person == "admin")
    admin.post("/logout")
    assert not Destination.objects.exists()


@pytest.mark.parametrize("change", [{"p256dh": "AAAA"}, {"auth": "é"}, {"endpoint": "no address"}])
def test_a_subscription_that_is_not_valid_is_refused(admin, push, change):
    assert "is not valid" in add(admin, "device", **Phone(push).subscription | change).text
    assert not Destination.objects.exists()


def test_no_one_reaches_anothers_destinations_and_only_admins_a_projects(admin, people, project, chat):
    add(admin, url=chat.url, name="Team", project=project.pk)
    team = Destination.objects.get(project=project, owner=None)
    theirs = Destination.objects.create(kind="channel", owner=people.author.user, label="Theirs")
    assert ("Every step of tally ·" in admin.get("/notices").text, len(chat.received)) == (True, 1)
    for client, destination in [(people.maintainer, team), (people.maintainer, theirs), (admin, theirs)]:
        assert destination.label not in client.get("/notices").text
        assert {client.post(f"/notices/{destination.pk}/{verb}").status_code for verb in ("test", "remove")} == {404}
    assert admin.get(f"/notices/{team.pk}/remove").status_code == 405
    admin.post(f"/notices/{team.pk}/remove")
    assert Destination.objects.get() == theirs


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"quiet_until": ""}, "both times"), ({"quiet_until": "22:00"}, "another time"), ({"zone": "Mars"}, "valid")],
)
def test_quiet_hours_that_make_no_sense_are_refused(admin, change, problem):
    chosen = {"only_own": "True", "quiet_from": "22:00", "quiet_until": "07:00", "zone": "UTC"}
    assert problem in add(admin, "preferences", **chosen | change).text
    assert not Preferences.objects.exists()


@pytest.fixture
def requests_made(monkeypatch):
    """Nothing leaves the process: each request that Apprise makes is answered here."""
    made = []

    def answer(_, request, **__):
        made.append(request)
        response = requests.Response()
        response.status_code, response._content = 200, b"ok" if "slack" in request.url else b'{"ok": true}'
        return response

    monkeypatch.setattr(requests.Session, "send", answer)
    return made


@pytest.mark.parametrize("url", ["dbus://", "syslog://", "gnome://", "macosx://", "file:///notes", "words", "slack://"])
def test_only_a_complete_url_of_a_network_service_is_taken(url, requests_made):
    assert channel.send(parcel(url)).result == "refused"


def test_a_url_cannot_have_a_file_read(tmp_path, requests_made):
    (tmp_path / "private.json").write_text("{}")
    outcome = channel.send(parcel(f"discord://{'1' * 24}/{'t' * 64}?TEMPLATE={tmp_path}/private.json"))
    assert ("reads a file" in outcome.reason, requests_made) == (True, [])


@pytest.mark.parametrize(
    "url",
    [
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
        f"discord://{'1' * 24}/{'t' * 64}",
        "tgram://123456789:abcdefg_hijklmnop/100",
        "mmost://chat.test/token",
    ],
)
def test_a_title_mentions_no_one_and_formats_nothing_in_a_chat(url, requests_made):
    assert channel.send(parcel(url)).result == "sent"
    [request] = requests_made
    said = json.dumps(json.loads(request.body), ensure_ascii=False).replace("\\", "")
    assert all(words in said for words in ("＠everyone", "snake_case", "https://trident.localhost/runs"))
    assert not [markup for markup in ("@", "<!", "[pay", "://example", "*now", "_x", "`", "&#") if markup in said]


@pytest.mark.parametrize(
    "url", [f"https://discord.com/api/webhooks/{'1' * 24}/{'t' * 64}", "https://hooks.slack.com/services/T1/B2/c3d4e5"]
)
def test_a_webhooks_own_address_is_taken_as_it_is(url, requests_made):
    assert channel.send(parcel(url)).result == "sent"
    assert requests_made[0].url.startswith(url)


def test_mail_carries_the_notice_and_its_link():
    with serving(Mail) as server:
        url = f"mailto://127.0.0.1:{server.port}?from=trident@example.test&to=me@example.test"
        assert channel.send(parcel(url)).result == "sent"
    [mail] = server.received
    assert mail["Subject"] == channel.inert(LOUD)
    assert "https://trident.localhost/runs" in mail.get_body().get_content()
