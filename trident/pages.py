"""Django's HTTP side as an ASGI application.

Every view is synchronous. Django's own ASGI handler would give each request a new thread and database connection, and
change threads twice for each middleware, which costs more than most of the views do. A pool of threads does neither.
"""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

THREADS = 32


def pages() -> WSGIMiddleware:
    django = get_wsgi_application()

    def application(environ: Any, start_response: Any) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" in environ:
            # Django reads only a body of stated length. One byte past its limit is enough for it to refuse the rest.
            body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        return django(environ, start_response)

    return WSGIMiddleware(application, workers=THREADS)
