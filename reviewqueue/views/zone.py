from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from trident.accounts.clock import set_zone
from trident.accounts.views import SignedIn


@require_POST
def offer(request: SignedIn) -> HttpResponse:
    try:
        set_zone(request.user, request.POST.get("zone", ""), only_first=True)
    except ValidationError as error:
        raise BadRequest(error.messages[0]) from None
    return HttpResponse(status=204)
