"""GET /healthz: 200 once this instance can take work."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse

# `trident serve` replaces this. A web server on its own, such as `manage.py runserver`, has no workers.
is_ready: Callable[[], bool] = bool


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    if is_ready():
        return HttpResponse("ok\n", content_type="text/plain")
    return HttpResponse("The workers are not running.\n", content_type="text/plain", status=503)
