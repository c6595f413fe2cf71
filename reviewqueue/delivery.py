"""Static files and pages, compressed. A file's address names its content, so a browser asks for it only once."""

import gzip
import hashlib
import mimetypes
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.cache import get_conditional_response, patch_vary_headers

FOR_EVER = "public, max-age=31536000, immutable"


class Asset(NamedTuple):
    content: bytes
    packed: bytes
    version: str


@cache
def _paths() -> dict[str, Path]:
    return {name: Path(storage.path(name)) for finder in finders.get_finders() for name, storage in finder.list([])}


@cache
def _read(path: Path, modified: float) -> Asset:
    content = path.read_bytes()
    return Asset(content, gzip.compress(content), hashlib.sha256(content).hexdigest()[:10])


def _asset(name: str) -> Asset | None:
    path = _paths().get(name)
    return _read(path, path.stat().st_mtime if settings.DEBUG else 0) if path else None


class VersionedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        asset = _asset(name or "")
        return f"{settings.STATIC_URL}{name}?v={asset.version}" if asset else super().url(name)


class Delivery(GZipMiddleware):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        name = request.path.removeprefix(settings.STATIC_URL)
        if request.method not in ("GET", "HEAD") or not (asset := _asset(name)):
            return None
        packs = "gzip" in request.headers.get("Accept-Encoding", "")
        headers = {
            "Content-Type": mimetypes.guess_type(name)[0] or "application/octet-stream",
            "Content-Length": len(asset.packed if packs else asset.content),
            "Cache-Control": FOR_EVER if request.GET.get("v") == asset.version else "no-cache",
            "ETag": f'W/"{asset.version}"',
        }
        response = HttpResponse(asset.packed if packs else asset.content, headers=headers)
        if packs:
            response["Content-Encoding"] = "gzip"
        patch_vary_headers(response, ["Accept-Encoding"])
        return get_conditional_response(request, etag=response["ETag"], response=response)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """BREACH reads a secret from the sizes of pages that another site asks for, so those are not compressed.

        Django also pads what it compresses, and masks the CSRF token afresh in each page.
        """
        is_page = response.get("Content-Type", "").startswith("text/html") and not response.streaming
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        return super().process_response(request, response) if is_page and not is_foreign else response
