"""Django's HTTP side as an ASGI application.

Every view is synchronous. Django's own ASGI handler would give each request a new thread and database connection, and
change threads twice for each middleware, which costs more than most of the views do. A pool of threads does neither.
"""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

from trident.web.limits import Application, Message, Receive, Send

# Each keeps a database connection of about 3 MB, and only one of them runs Python at a time.
THREADS = 16
# Room for one image at its limit. Django itself sets no limit on an uploaded file.
MAX_REQUEST = 12 * 2**20
IN_MEMORY = 2**18


def pages() -> Application:
    django = get_wsgi_application()

    def in_a_thread(environ: Any, start_response: Any) -> Iterable[bytes]:
        body, size = environ["asgi.scope"]["body"]
        if size > MAX_REQUEST:
            start_response("413 Content Too Large", [("Content-Type", "application/json")])
            return [b'{"detail": "A request holds at most 12 MB, and an image at most 10 MB."}']
        return django(environ | {"wsgi.input": body, "CONTENT_LENGTH": str(size)}, start_response)

    pool: Any = WSGIMiddleware(in_a_thread, workers=THREADS)

    async def application(scope: Message, receive: Receive, send: Send) -> None:
        """Only a whole request gets a thread. So a stalled sender holds none, and half a form is never acted on."""
        # WSGI cannot tell X_Forwarded_For, which a proxy passes on as it came, from the proxy's own X-Forwarded-For.
        headers = [(name, value) for name, value in scope["headers"] if b"_" not in name]
        with SpooledTemporaryFile(IN_MEMORY) as body:
            stated = int(dict(headers).get(b"content-length", 0))
            size = stated if stated > MAX_REQUEST else await _receive_into(body, receive)
            if size is not None:
                body.seek(0)
                await pool({**scope, "headers": headers, "body": (body, size)}, receive, send)

    return application


async def _receive_into(body: IO[bytes], receive: Receive) -> int | None:
    """Its size, as far as it was worth reading, or None if the sender has gone."""
    while (message := await receive())["type"] == "http.request":
        body.write(message.get("body", b""))
        if not message.get("more_body") or body.tell() > MAX_REQUEST:
            return body.tell()
    return None
