"""What every view of a signed-in person shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict

from trident.accounts.models import User
from trident.errors import Conflict, reason


class SignedIn(HttpRequest):
    """The request of any view that is not marked `login_not_required`."""

    user: User


def posted(request: HttpRequest) -> QueryDict | None:
    """What a form is bound to."""
    return request.POST if request.method == "POST" else None


def status_of(request: HttpRequest) -> int:
    """A form is shown again after a POST only when it was refused."""
    return 422 if request.method == "POST" else 200


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def telling_refusal(request: HttpRequest) -> Iterator[None]:
    """For an action with no form to show its refusal: the next page does."""
    try:
        yield
    except (Conflict, ValidationError) as error:
        messages.error(request, reason(error))
