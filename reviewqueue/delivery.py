"""Pages and static files, compressed. A file's address names its content, so a browser asks for it only once."""

import hashlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

FOR_EVER = "public, max-age=31536000, immutable"


@cache
def _version(name: str) -> str:
    path = finders.find(name)
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:10] if path else ""


@cache
def _versioned(name: str) -> str:
    return StaticFilesStorage().url(name) + (f"?v={_version(name)}" if _version(name) else "")


class VersionedStorage(StaticFilesStorage):
    """Django's own hashed names need collectstatic, which a self-hosted install should not have to run."""

    def url(self, name: str | None) -> str:
        return _versioned(name) if name and not settings.DEBUG else super().url(name)


class Delivery(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if request.path.startswith(settings.STATIC_URL) and response.status_code == 200:
            current = request.GET.get("v") == _version(request.path.removeprefix(settings.STATIC_URL))
            response["Cache-Control"] = FOR_EVER if current else "no-cache"
            return super().process_response(request, response)
        # BREACH reads a secret from the sizes of pages that another site asks for, so those are not compressed. Django
        # also pads what it compresses, and masks the CSRF token afresh in each page.
        is_page = response.get("Content-Type", "").startswith("text/html") and not response.streaming
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        return super().process_response(request, response) if is_page and not is_foreign else response
