"""What the editor's scripts are told."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpResponse, JsonResponse

from briefs.block import check
from briefs.editor.form import NoForm, form_of
from briefs.models import Brief
from trident.errors import Conflict, reason

P = ParamSpec("P")

_STATUSES = {PermissionDenied: 403, Http404: 404, Conflict: 409}


def refusing(view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    """An action's refusal becomes JSON, which a script can tell from the page that a lapsed login gets."""

    @wraps(view)
    def answer(*args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except ValidationError as error:
            return JsonResponse({"refused": reason(error)}, status=400)
        except (PermissionDenied, Http404, Conflict) as error:
            return JsonResponse({"refused": str(error)}, status=_STATUSES[type(error)])

    return answer


def views_of(text: str) -> dict[str, Any]:
    try:
        return {"source": text, "form": form_of(text, check(text)).model_dump()}
    except NoForm as reason:
        return {"source": text, "form": None, "whyNoForm": str(reason)}


def state_of(brief: Brief) -> dict[str, Any]:
    facts = {"brief": brief.pk, "project": brief.project.name, "version": brief.version, "intended": brief.intended}
    return facts | views_of(brief.text)
