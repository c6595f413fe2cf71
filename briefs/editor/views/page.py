from django.http import HttpResponse
from django.shortcuts import render

from briefs.lookup import brief_for
from trident.accounts.views import SignedIn


def new_brief(request: SignedIn) -> HttpResponse:
    return render(request, "briefs/editor/page.html")


def brief(request: SignedIn, pk: int) -> HttpResponse:
    return render(request, "briefs/editor/page.html", {"brief": brief_for(request.user, pk)})
