from django.http import HttpResponse
from django.shortcuts import render

from briefs.models import Brief
from trident.accounts.views import SignedIn


def briefs(request: SignedIn) -> HttpResponse:
    found = Brief.objects.visible_to(request.user).filter(archived=False).order_by("-changed")[:50]
    return render(request, "briefs/library/list.html", {"rows": found})
