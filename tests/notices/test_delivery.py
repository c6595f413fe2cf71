"""From a real server's runs to the services, with nothing stood in for but the services themselves."""

import base64
import json
import re

import httpx
import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from reviewqueue.notices.courier import device
from reviewqueue.notices.courier.parcel import Message, Parcel
from tests.notices.services import Phone, arrives, inbox, new_admin
from tests.pages.browsing import PASSWORD
from tests.support.instance import AUTO, eventually


class Person(httpx.Client):
    def __init__(self, instance):
        super().__init__(base_url=instance.url, follow_redirects=True, trust_env=False, timeout=60)
        self.get("/login")
        self.submit("/login", username=new_admin(instance), password=PASSWORD)

    def submit(self, path, **fields):
        return self.post(path, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]}).raise_for_status()


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def claims_of(request, public_key):
    """Checks the VAPID signature as a push service does."""
    token, key = re.fullmatch(r"vapid t=(\S+), ?k=(\S+)", request.headers["Authorization"]).groups()
    signed, _, signature = token.rpartition(".")
    pair = utils.encode_dss_signature(int.from_bytes(decoded(signature)[:32]), int.from_bytes(decoded(signature)[32:]))
    assert key == public_key
    signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decoded(key))
    signer.verify(pair, signed.encode(), ec.ECDSA(hashes.SHA256()))
    return json.loads(decoded(signed.partition(".")[2]))


@pytest.mark.parametrize(
    ("host", "is_named"),
    [("box.example.net", True), ("box.local", False), ("localhost", False), ("10.0.0.7", False), ("[::1]", False)],
)
def test_a_push_names_its_sender_only_by_a_domain_that_apple_accepts(push, host, is_named):
    keys = dict(Phone(push).subscription)
    address = json.dumps({"endpoint": keys.pop("endpoint"), "keys": keys})
    secret = base64.urlsafe_b64encode(bytes(range(32))).decode()
    parcel = Parcel("device", address, Message("Hello", [], "/"), f"https://{host}:8443", secret, True, [])

    assert device.send(parcel).result == "sent"
    claims = json.loads(decoded(push.received[0].headers["Authorization"].split(".")[1]))
    assert claims["sub"] == (f"https://{host}" if is_named else "mailto:trident@example.com")


@pytest.mark.long
def test_a_card_reaches_a_phone_and_a_channel_while_another_service_hangs(proxied, repo, push, chat):
    person, phone = Person(proxied), Phone(push)
    with inbox() as stuck:
        person.submit("/notices", form="channel", url=f"json://127.0.0.1:{stuck.port}/?rto=600")
        stuck.answering.clear()
        person.submit("/notices", form="channel", url=chat.url)
        page = person.submit("/notices", form="device", **phone.subscription).text
        run = proxied.run(repo, merge_gate="auto")
        card = f"/decisions/{run.asks('plan')['id']}"

        arrives(stuck, 2)
        request = arrives(push, 2)
        message = phone.decrypt(request)
        assert (message["title"], message["path"], message["badge"]) == ("Plan to approve: Record the work", card, 1)
        assert b"Record" not in request.body
        claims = claims_of(request, re.search(r'data-key="(.+?)"', page)[1])
        assert (claims["aud"], claims["sub"]) == (f"https://127.0.0.1:{push.port}", "mailto:trident@example.com")
        assert json.loads(arrives(chat, 2).body)["message"] == f"In {run.project}\n{proxied.public}{card}"

        person.get(card).raise_for_status()
        run.decide("plan")
        assert run.merges()
    for path in re.findall(r'formaction="(/notices/\d+/remove)"', page):
        person.submit(path)
    assert "secret-topic" not in proxied.output


@pytest.mark.long
def test_a_projects_steps_outlast_a_server_that_is_killed_while_sending(own_trident, repo, chat):
    project = own_trident.project(repo, **AUTO)
    Person(own_trident).submit("/notices", form="channel", url=chat.url, project=1)
    chat.answering.clear()
    own_trident.submit(project).merges()
    arrives(chat, 2)
    own_trident.kill()
    chat.received.clear()
    chat.answering.set()
    own_trident.start()

    def steps():
        said = "".join(json.loads(request.body)["message"] for request in chat.received)
        return re.findall(r"Run \d+, ([\w ]+):", said)

    eventually(lambda: "Merged" in steps(), steps)
    expected = ["Submitted by admin", "Building", "Checking", "Reviewing", "Landing", "Merged"]
    assert [step for step in steps() if step in expected] == expected
