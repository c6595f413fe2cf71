"""What the web server hands to Django, when senders are slow, go away or forge headers."""

import socket
from contextlib import ExitStack

import httpx
from asgiref.sync import async_to_sync

from tests.support.instance import BRIEF
from trident.web import threads


def begin(trident, path, body, length):
    sender = socket.create_connection(("127.0.0.1", trident.port))
    token = trident.api.headers["Authorization"]
    head = f"POST /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {token}\r\nContent-Length: {length}\r\n"
    sender.sendall(f"{head}\r\n".encode() + body)
    return sender


def test_stalled_senders_hold_up_no_one_and_what_they_began_is_not_acted_on(trident, repo):
    project = trident.project(repo)
    body = httpx.Request("POST", trident.url, json={"brief": BRIEF}).read()
    with ExitStack() as stalled:
        for _ in range(threads.THREADS + 1):
            stalled.enter_context(begin(trident, f"/projects/{project}/runs", body, len(body) + 1))
        assert trident.api.get(f"/projects/{project}").status_code == 200

    whole = trident.submit(project)
    whole.asks("plan")
    listed = trident.api.get("/runs", params={"project": project}).json()["items"]
    assert [each["id"] for each in listed] == [whole.id]


def test_a_header_with_underscores_cannot_pass_for_the_proxys(monkeypatch):
    def echo(environ, start_response):
        start_response("200 OK", [])
        return [environ["HTTP_X_FORWARDED_FOR"].encode()]

    @async_to_sync
    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(threads.pages())) as client:
            headers = {"X-Forwarded-For": "192.0.2.1", "X_Forwarded_For": "192.0.2.2"}
            return await client.get("http://localhost/", headers=headers)

    monkeypatch.setattr(threads, "get_wsgi_application", lambda: echo)
    assert ask().text == "192.0.2.1"
