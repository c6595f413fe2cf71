"""Django's HTTP side as an ASGI application.

Every view is synchronous. Django's own ASGI handler would give each request a new thread and database connection, and
change threads twice for each middleware, which costs more than most of the views do. A pool of threads does neither.
"""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

THREADS = 32
# Room for one image at its limit. Django itself sets no limit on an uploaded file.
MAX_REQUEST = 12 * 2**20


def pages() -> WSGIMiddleware:
    django = get_wsgi_application()

    def application(environ: Any, start_response: Any) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" in environ:
            # Django reads only a body of stated length.
            body = environ["wsgi.input"].read(MAX_REQUEST + 1)
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        if int(environ.get("CONTENT_LENGTH") or 0) > MAX_REQUEST:
            start_response("413 Content Too Large", [("Content-Type", "application/json")])
            return [b'{"detail": "A request holds at most 12 MB, and an image at most 10 MB."}']
        return django(environ, start_response)

    return WSGIMiddleware(application, workers=THREADS)
