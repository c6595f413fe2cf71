"""The page of the hosts."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, telling_refusal
from trident.hosts import actions
from trident.hosts.identity import is_shared
from trident.hosts.standing import standings


@require_safe
def hosts(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    return render(request, "hosts/page.html", {"hosts": standings(), "is_shared": is_shared()})


@require_POST
def change_host(request: SignedIn, key: str, action: str) -> HttpResponse:
    host = actions.host_for(request.user, key)
    with telling_refusal(request):
        if action == "forget":
            actions.forget(request.user, host)
        else:
            actions.set_draining(request.user, host, draining=action == "drain")
    return redirect("hosts")
