"""The receipt as a file: from its page, and as Markdown from the API."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from ninja import Router

from trident.accounts.views import SignedIn
from trident.api.route import Bearer, gives, granted
from trident.pipeline.lookup import run_for
from trident.pipeline.receipts.receipt import receipt_of
from trident.pipeline.receipts.receipt_text import markdown_of

MARKDOWN = "text/markdown; charset=utf-8"

router = Router()


@router.get("/runs/{int:pk}/receipt.md", auth=Bearer(run_for), openapi_extra=gives("text/markdown"))
def receipt_as_markdown(request: HttpRequest, pk: int) -> HttpResponse:
    """The receipt as Markdown."""
    _, run = granted(request)
    return HttpResponse(markdown_of(run), content_type=MARKDOWN)


def markdown(request: SignedIn, pk: int) -> HttpResponse:
    return HttpResponse(markdown_of(run_for(request.user, pk)), content_type=MARKDOWN, headers=_saved_as(pk, "md"))


def json(request: SignedIn, pk: int) -> HttpResponse:
    record = receipt_of(run_for(request.user, pk))
    return JsonResponse(record, json_dumps_params={"indent": 2}, headers=_saved_as(pk, "json"))


def _saved_as(pk: int, suffix: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="receipt-{pk}.{suffix}"'}


urlpatterns = [
    path("runs/<int:pk>/receipt.md", markdown, name="receipt_markdown"),
    path("runs/<int:pk>/receipt.json", json, name="receipt_json"),
]
