"""Masks the known secrets in every answer of a page or the API, except where the reader would save the mask."""

import json
import re
from collections.abc import AsyncIterator, Callable

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from trident.accounts.models import User
from trident.database.statements import prepared
from trident.projects.models import Project, Role
from trident.supplies.known import Known, known_secrets, with_supplies

FIELD = re.compile(r"(<textarea\b.*?</textarea>|<input\b[^>]*>)", re.DOTALL)
# What is read here is changed and sent back whole: by an admin, and by an author.
SETTINGS = re.compile(
    r"/api/v1/(agents|projects(/[^/]+)?\Z|projects/[^/]+/(environment|variables|files|onboarding|routines))"
)
WRITING = re.compile(r"/editor/|/briefs/(new|\d+)\Z|/api/v1/(projects/[^/]+/)?(briefs|templates)\b")

View = Callable[[HttpRequest], HttpResponseBase]


def mask_secrets(view: View) -> View:
    def answer(request: HttpRequest) -> HttpResponseBase:
        response = view(request)
        kind = response.get("Content-Type", "").partition(";")[0]
        if not (kind.startswith("text/") or kind == "application/json"):
            return response
        actor = (getattr(request, "auth", None) or [request.user])[0]
        if isinstance(actor, User) and not (actor.is_admin and SETTINGS.match(request.path)):
            _mask(response, kind, _secrets_for(actor, request.path))
        return response

    return answer


def _secrets_for(actor: User, path: str) -> Known:
    if WRITING.match(path) and _written(actor):
        return known_secrets(set(_supplied(actor, Role.VIEWER)) - set(_supplied(actor, Role.AUTHOR)), of_instance=False)
    return known_secrets(_supplied(actor, Role.VIEWER))


@prepared
def _written(actor: User) -> QuerySet[Project, int]:
    return Project.objects.visible_to(actor, Role.AUTHOR).values_list("pk", flat=True)[:1]


@prepared
def _supplied(actor: User, role: Role) -> QuerySet[Project, int]:
    return with_supplies(Project.objects.visible_to(actor, role))


def _mask(response: HttpResponseBase, kind: str, secrets: Known) -> None:
    def masked(content: bytes) -> bytes:
        return masked_text(content.decode(errors="surrogateescape"), kind, secrets).encode(errors="surrogateescape")

    async def as_they_come(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            yield masked(chunk)

    if isinstance(response, HttpResponse):
        response.content = masked(response.content)
    elif isinstance(response, StreamingHttpResponse) and not response.has_header("Content-Length"):
        chunks = response.streaming_content
        response.streaming_content = as_they_come(chunks) if isinstance(chunks, AsyncIterator) else map(masked, chunks)


def masked_text(text: str, kind: str, secrets: Known) -> str:
    if (masked := secrets.mask(text)) == text:
        return text
    if kind == "application/json":
        return json.dumps(secrets.mask_data(json.loads(text)))
    if kind == "text/html":
        return "".join(piece if place % 2 else secrets.mask(piece) for place, piece in enumerate(FIELD.split(text)))
    return masked
