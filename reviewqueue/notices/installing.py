"""What makes the site an app that a phone can install."""

from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import never_cache

from trident.accounts.views import SignedIn
from trident.jobs.models import Decision

SHARED = ("title", "text", "url")


@login_not_required
def manifest(request: HttpRequest) -> JsonResponse:
    icons = [
        {"src": static(f"notices/icon-{size}.png"), "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    described = {
        "id": "/",
        "name": "Trident",
        "start_url": reverse("queue"),
        "scope": "/",
        "display": "standalone",
        "background_color": "#14171c",
        "theme_color": "#14171c",
        "icons": icons,
        "shortcuts": [{"name": "New brief", "url": reverse("new_brief")}],
        "share_target": {
            "action": reverse("share"),
            "method": "GET",
            "enctype": "application/x-www-form-urlencoded",
            "params": {name: name for name in SHARED},
        },
    }
    return JsonResponse(described, content_type="application/manifest+json")


@login_not_required
def same_for_everyone(request: HttpRequest, template: str, content_type: str) -> HttpResponse:
    """Drawn without the request, so nothing of a person can reach the device's cache."""
    return HttpResponse(
        render_to_string(template), f"{content_type}; charset=utf-8", headers={"Cache-Control": "no-cache"}
    )


def share(request: SignedIn) -> HttpResponse:
    """Apps differ in which of the three parts they fill, and often repeat one inside the text."""
    title, text, url = (request.GET.get(name, "").strip() for name in SHARED)
    parts = ["" if title in text else title, text, "" if url in text else url]
    query = urlencode({"request": "\n\n".join(filter(None, parts))})
    # Django's own redirect refuses a long address.
    return HttpResponse(status=302, headers={"Location": f"{reverse('new_brief')}?{query}"})


@never_cache
def open_cards(request: SignedIn) -> JsonResponse:
    """Lets a device clear the notices of cards that have closed."""
    cards = Decision.objects.visible_to(request.user).filter(state=Decision.State.OPEN)
    return JsonResponse({"open": list(cards.values_list("pk", flat=True))})
