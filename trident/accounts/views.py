from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from trident.accounts.actions import an_admin_can_sign_in, create_first_admin, is_invited
from trident.accounts.forms import FirstAdminForm, SignInForm
from trident.accounts.models import User


class SignedIn(HttpRequest):
    """The request of any view that is not marked `login_not_required`."""

    user: User


def posted(request: HttpRequest) -> QueryDict | None:
    """What a form is bound to."""
    return request.POST if request.method == "POST" else None


def status_of(request: HttpRequest) -> int:
    """A form is shown again after a POST only when it was refused."""
    return 422 if request.method == "POST" else 200


sign_in = LoginView.as_view(
    template_name="accounts/login.html",
    authentication_form=SignInForm,
    redirect_authenticated_user=True,
    extra_context={"an_admin_exists": an_admin_can_sign_in},
)


@login_not_required
@never_cache
def first_run(request: HttpRequest, secret: str) -> HttpResponse:
    if not is_invited(secret):
        return render(request, "accounts/link_used.html", {"an_admin_exists": an_admin_can_sign_in}, status=410)
    form = FirstAdminForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            login(request, create_first_admin(secret, form.cleaned_data["username"], form.cleaned_data["password"]))
            return redirect("start")
    return render(request, "accounts/first_run.html", {"form": form}, status=status_of(request))
