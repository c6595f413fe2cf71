"""The size of a webhook's delivery and of a socket's message, from both sides."""

import hmac
from contextlib import closing, suppress
from uuid import uuid4

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.pages.browsing import in_django, member
from tests.pages.visitor import Visitor

pytestmark = pytest.mark.long
KB, MB = 2**10, 2**20
CONNECT = """
from trident.github.models import Connection
from trident.projects.keys import seal
Connection.objects.create(key=sys.argv[1], kind="token", sealed_webhook_secret=seal("a secret"))
"""


def test_a_delivery_of_12_mb_is_taken_and_a_larger_one_is_refused(capped):
    in_django(capped.trident, CONNECT, key := str(uuid4()))

    def deliver(size):
        body = (b'{"ref": "refs/heads/main", "repository": {"id": 7}, "commits": [%s{}]}' % commits).ljust(size)
        signature = hmac.new(b"a secret", body, "sha256").hexdigest()
        headers = {"X-GitHub-Event": "push", "X-Hub-Signature-256": f"sha256={signature}"}
        url = f"{capped.trident.url}/github/webhooks/{key}"
        return httpx.post(url, content=body, headers=headers, trust_env=False, timeout=60).status_code

    commits = b'{"message": "%s"},' % (b"x" * 6000) * 2048
    # GitHub sends up to 25 MB.
    assert [deliver(size) for size in (12 * MB + 1, 25 * MB)] == [413, 413]
    assert capped.trident.rows("SELECT last_delivery FROM github_connection") == [(None,)]
    assert deliver(12 * MB) == 202


@pytest.mark.parametrize("pieces", [1, 4])
def test_a_socket_takes_a_message_of_64_kb_and_is_closed_by_a_larger_one(capped, pieces):
    def send(socket, size):
        socket.send(["x" * (size // pieces + (place < size % pieces)) for place in range(pieces)])

    with closing(Visitor(capped.trident, member(capped.trident))) as visitor, visitor.socket() as socket:
        socket.recv(30)
        send(socket, 64 * KB)
        assert socket.ping().wait(30)

        with suppress(ConnectionClosed):
            send(socket, 64 * KB + 1)
            while True:
                socket.recv(30)
    assert socket.close_code == 1009
