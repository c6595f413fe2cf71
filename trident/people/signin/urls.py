"""Of allauth's routes only these exist: there is none for signing up, and none that needs mail."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse_lazy
from django.utils.module_loading import import_string
from django.views.decorators.cache import never_cache

from trident.accounts.actions import an_admin_can_sign_in
from trident.accounts.models import Provider
from trident.people.signin import provider_pages, social, views

View = Callable[..., HttpResponse]


def allauth(name: str, template: str = "", *, atomic: bool = False, **options: Any) -> View:
    """One of allauth's views in Trident's template. It is imported when first used, since WebAuthn is slow to load."""
    if template:
        options["template_name"] = f"accounts/{template}.html"

    def view(request: HttpRequest, **place: Any) -> HttpResponse:
        respond: View = import_string(f"allauth.{name}").as_view(**options)
        return (transaction.atomic(respond) if atomic else respond)(request, **place)

    return never_cache(view)


def factor(name: str, template: str = "", **options: Any) -> View:
    """It changes a second factor, in one transaction with its entry in the audit log."""
    return allauth(f"mfa.{name}", template, atomic=True, **options)


door = {"an_admin_exists": an_admin_can_sign_in, "providers": Provider.objects.all}
sign_in = login_not_required(allauth("account.views.LoginView", "login", extra_context=door))
second_factor = login_not_required(allauth("mfa.base.views.AuthenticateView", "second_factor"))
by_passkey = login_not_required(allauth("mfa.webauthn.views.LoginWebAuthnView"))
remove_passkey = factor("webauthn.views.RemoveWebAuthnView", "remove_passkey", success_url=reverse_lazy("mfa_index"))

WAYS = "settings/sign-in"
# allauth finds its pages by these names.
urlpatterns = [
    path("login", sign_in, name="login"),
    path("login", sign_in, name="account_login"),
    path("login/second-factor", second_factor, name="mfa_authenticate"),
    path("login/passkey", by_passkey, name="mfa_login_webauthn"),
    path("login/with/<slug:key>", views.sign_in_with, name="sign_in_with"),
    path("login/with/<slug:key>/callback", social.come_back, name="provider_callback"),
    path("logout", login_not_required(transaction.atomic(LogoutView.as_view())), name="logout"),
    path("welcome/<str:secret>", views.first_run, name="first_run"),
    path("join/<str:secret>", views.join, name="join"),
    path("reset/<str:secret>", views.reset, name="reset"),
    path("confirm", allauth("account.views.ReauthenticateView", "confirm"), name="account_reauthenticate"),
    path("confirm/code", allauth("mfa.base.views.ReauthenticateView", "confirm"), name="mfa_reauthenticate"),
    path(
        "confirm/passkey",
        allauth("mfa.webauthn.views.ReauthenticateWebAuthnView", "confirm"),
        name="mfa_reauthenticate_webauthn",
    ),
    path("confirm/again", views.sign_in_again, name="sign_in_again"),
    path(WAYS, views.ways, name="mfa_index"),
    path(f"{WAYS}/password", allauth("account.views.PasswordChangeView", "password"), name="account_change_password"),
    path(f"{WAYS}/password/new", allauth("account.views.PasswordSetView", "password"), name="account_set_password"),
    path(f"{WAYS}/app", factor("totp.views.ActivateTOTPView", "add_app"), name="mfa_activate_totp"),
    path(f"{WAYS}/app/remove", factor("totp.views.DeactivateTOTPView", "remove_app"), name="mfa_deactivate_totp"),
    path(f"{WAYS}/passkeys", factor("webauthn.views.AddWebAuthnView", "add_passkey"), name="mfa_add_webauthn"),
    path(f"{WAYS}/passkeys/<int:pk>/remove", remove_passkey, name="mfa_remove_webauthn"),
    path(
        f"{WAYS}/codes",
        allauth("mfa.recovery_codes.views.ViewRecoveryCodesView", "recovery_codes"),
        name="mfa_view_recovery_codes",
    ),
    path(
        f"{WAYS}/codes/new",
        factor("recovery_codes.views.GenerateRecoveryCodesView", "new_recovery_codes"),
        name="mfa_generate_recovery_codes",
    ),
    path(f"{WAYS}/links/<slug:key>", views.link, name="link_provider"),
    path(f"{WAYS}/links/<slug:key>/remove", views.unlink, name="unlink_provider"),
    path("settings/providers", provider_pages.providers, name="providers"),
    path("settings/providers/<slug:key>", provider_pages.provider, name="provider"),
]
