import hmac

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator

from tests.api.conftest import Caller
from trident.accounts.models import User
from trident.github.models import Connection
from trident.projects.keys import seal
from trident.web import limits


@pytest.fixture
def person(db):
    return User.objects.create_user("person")


@pytest.fixture
def tight(settings, time_machine):
    """One request for a stranger, three deliveries, five for a person and ten for a token. The clock stands still."""
    settings.TRIDENT_RATE_FACTOR = 1 / 300
    time_machine.move_to(2e9, tick=False)


def test_a_token_may_make_200_requests_a_second():
    assert limits.TOKEN.most / limits.SECONDS >= 200


def test_a_token_over_its_rate_is_told_how_long_to_wait_and_holds_up_no_other(person, tight, time_machine):
    busy = Caller.of(person)
    answers = [busy.client.get("/api/v1/token") for _ in range(11)]
    assert [each.status_code for each in answers] == [200] * 10 + [429]
    Caller.of(person)("GET /token")
    time_machine.shift(int(answers[-1]["Retry-After"]))
    busy("GET /token")


def test_strangers_use_up_only_their_own_share(client, person, tight):
    Caller("wrong")("GET /runs", 401)
    Caller("another")("GET /runs", 429)
    assert client.get("/login")["Retry-After"] == "10"
    assert client.get("/login", REMOTE_ADDR="127.0.0.2").status_code == 200
    Caller.of(person)("GET /runs")
    client.force_login(person)
    assert [client.get("/notices/open").status_code for _ in range(6)] == [200] * 5 + [429]


def test_unsigned_deliveries_from_githubs_address_hold_up_no_signed_one(client, db, tight):
    connection = Connection.objects.create(kind="token", login="trident", sealed_webhook_secret=seal("right"))

    def deliver(secret):
        signed = {"X-Hub-Signature-256": f"sha256={hmac.new(secret, b'{}', 'sha256').hexdigest()}"}
        return client.post(f"/github/webhooks/{connection.key}", b"{}", "application/json", headers=signed).status_code

    assert [deliver(b"wrong") for _ in range(4)] == [403, 429, 429, 429]
    assert [deliver(b"right") for _ in range(4)] == [202, 202, 202, 429]


def test_a_form_that_is_too_large_is_413(client, person):
    client.force_login(person)
    for form in ({"name": "x" * 3_000_000}, {"name": ["x"] * 2000}):
        refused = client.post("/settings/tokens", form)
        assert (refused.status_code, "at most 2,621,440 bytes" in refused.text) == (413, True)


@async_to_sync
async def chatter(cookie=""):
    """The code with which a socket that talks too much is closed, or the status with which it is turned away."""

    async def listener(scope, receive, send):
        while (await receive())["type"] != "websocket.disconnect":
            pass

    scope = {"type": "websocket", "headers": [(b"cookie", cookie.encode())]}
    peer = ApplicationCommunicator(limits.limit_sockets(listener), scope)
    for kind in ("connect", "receive", "receive"):
        await peer.send_input({"type": f"websocket.{kind}"})
    said = await peer.receive_output(30)
    await peer.wait(30)
    return said.get("code") or said["status"]


def test_sockets_that_come_or_talk_too_often_are_turned_away(tight):
    assert [chatter() for _ in range(4)] == [limits.BUSY] * 3 + [429]


def test_strangers_sockets_lock_out_no_person_behind_the_same_proxy(transactional_db, client, tight, settings):
    client.force_login(User.objects.create_user("person"))
    assert [chatter(f"{settings.SESSION_COOKIE_NAME}=no-such-session") for _ in range(4)][-1] == 429
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    assert [chatter(cookie) for _ in range(6)] == [limits.BUSY] * 5 + [429]
