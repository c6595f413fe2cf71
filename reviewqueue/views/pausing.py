from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from trident.accounts.models import User
from trident.accounts.views import SignedIn


@require_POST
def switch(request: SignedIn, action: Callable[[User], None]) -> HttpResponse:
    action(request.user)
    return redirect("queue")
