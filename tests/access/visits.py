"""One visitor's request, through the whole of the application."""

import asyncio
import json
import re
from dataclasses import dataclass
from urllib.parse import urlencode

from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.shortcuts import resolve_url
from django.test import Client

from reviewqueue.live.feed import REFUSED
from trident.asgi import sockets
from trident.web import limits

# One for all, since each new client loads the middleware again.
_CLIENT = Client(raise_request_exception=False)
_WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(?!django_session|django_cache)')
_CSRF_TOKEN = re.compile(r"\b[A-Za-z0-9]{64}\b")


@dataclass(frozen=True)
class Visit:
    status: int
    text: str = ""
    location: str = ""
    wrote: bool = False

    @property
    def is_refusal(self):
        return self.status in (401, 403, 404) or self.location.startswith(f"{resolve_url(settings.LOGIN_URL)}?")


def visit(row, method, address, visitor):
    limits.COUNTS.reset()
    if row.kind == "socket":
        return async_to_sync(_listen)(address, visitor)
    is_json = row.kind == "api" and row.data is None
    body = json.dumps(row.json or {}) if is_json else urlencode(row.data or {}, doseq=True)
    media_type = "application/json" if is_json else "application/x-www-form-urlencoded"
    writes = []

    def watch(execute, sql, *rest):
        writes.extend(_WRITE.findall(sql))
        return execute(sql, *rest)

    _CLIENT.cookies.clear()
    with transaction.atomic():
        cache.clear()
        with connection.execute_wrapper(watch):
            answer = _CLIENT.generic(
                method, address, "" if method == "GET" else body, media_type, headers=visitor.headers
            )
            text = _CSRF_TOKEN.sub("", answer.getvalue().decode(errors="replace"))
        transaction.set_rollback(True)
    return Visit(answer.status_code, text, answer.get("Location", ""), bool(writes))


async def _listen(address, visitor):
    """200 with the first message, 403 if it is turned away, and 500 if it is closed for another reason."""
    headers = {"host": "localhost", "origin": "http://localhost", **visitor.headers}
    scope = {"type": "websocket", "path": address, "query_string": b""}
    peer = ApplicationCommunicator(sockets, scope | {"headers": [(k.encode(), v.encode()) for k, v in headers.items()]})
    await peer.send_input({"type": "websocket.connect"})
    message = await peer.receive_output(30)
    if accepted := message["type"] == "websocket.accept":
        message = await peer.receive_output(30)
    await peer.send_input({"type": "websocket.disconnect", "code": 1000})
    await peer.wait(30)
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
    if message["type"] == "websocket.send":
        return Visit(200, message["text"])
    return Visit(403 if not accepted or message["code"] == REFUSED else 500)
