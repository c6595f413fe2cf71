"""Going to a sign-in service and coming back. An account there counts only by a link that its owner made here."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from trident.accounts.models import Provider, User
from trident.accounts.ways import links_of
from trident.audit.sign_ins import record_sign_in
from trident.people.invitations import accept
from trident.people.signin.providers import provider_named

log = logging.getLogger(__name__)

SIGN_IN, LINK = "login", "connect"
# What allauth lets through when a service's answer has the wrong shape.
MALFORMED = (KeyError, TypeError, ValueError, AttributeError)


def leave_for(request: HttpRequest, key: str, process: str, next_url: str | None = None, **data: str) -> HttpResponse:
    """A page that moves on by itself: the content security policy lets no form's redirect leave Trident."""
    from trident.people.signin.oauth import client_for

    provider = provider_named(key)
    try:
        onward: HttpResponse = client_for(request, provider).redirect(request, process, next_url, data)
    except MALFORMED as error:
        return _failed(request, provider.label, error)
    if onward.status_code != 302:
        return onward
    response = render(request, "accounts/leaving.html", {"provider": provider, "url": onward["Location"]})
    response["Refresh"] = f"0; url={onward['Location']}"
    return response


@login_not_required
@never_cache
@require_GET
def come_back(request: HttpRequest, key: str) -> HttpResponse:
    from trident.people.signin.oauth import hear_answer

    provider = provider_named(key)
    try:
        return hear_answer(request, provider)
    except MALFORMED as error:
        return _failed(request, provider.label, error)


class Providers(DefaultSocialAccountAdapter):
    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> Any:
        from trident.people.signin.oauth import client_for

        if not (found := Provider.objects.filter(key=provider).first()):
            raise ValueError(f"{provider} has been removed.")  # allauth then drops the sign-in that was under way.
        return client_for(request, found)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> None:
        raise ImmediateHttpResponse(_failed(request, provider.app.name, exception))

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Only a linked account gets past this, and allauth then asks for its second factor."""
        label, data = sociallogin.provider.app.name, sociallogin.state["data"]
        is_linking = sociallogin.state["process"] == LINK
        try:
            if is_linking or "invitation" in data:
                _link(request, sociallogin, data)
            elif not sociallogin.is_existing:
                record_sign_in(None, "sign_in.failed", sociallogin.account.extra_data["login"], provider=label)
                raise ValidationError(
                    f"That {label} account is not linked to anyone here. Open your invitation, or sign in another way "
                    "and link it in Settings."
                )
        except ValidationError as error:
            raise ImmediateHttpResponse(_refused(request, " ".join(error.messages), 403)) from None
        if is_linking:
            messages.success(request, label, "added")
            raise ImmediateHttpResponse(redirect("mfa_index"))


@transaction.atomic
def _link(request: HttpRequest, sociallogin: SocialLogin, data: dict[str, str]) -> None:
    links = links_of().filter(provider=sociallogin.account.provider)
    if links.filter(uid=sociallogin.account.uid).exists():
        raise ValidationError("That account is already linked to someone here.")
    user: User | None
    if "invitation" in data:
        user = accept(data["invitation"], data["name"])
    else:
        # Read again, since allauth saves the whole row and the service may have taken long to answer.
        user = User.objects.filter(pk=request.user.pk or 0, username=data["name"], is_active=True).first()
    if user is None:
        raise ValidationError("You were signed out meanwhile, so nothing was linked.")
    if links.filter(user=user).exists():
        raise ValidationError("You have linked another account there. Unlink that first.")
    sociallogin.connect(request, user)


def _failed(request: HttpRequest, label: str, error: Exception | None) -> HttpResponse:
    if error is None:
        return _refused(request, f"Signing in with {label} was cancelled, or took too long. Try again.", 400)
    log.warning("Signing in with %s failed: %r", label, error)
    return _refused(request, f"{label} did not confirm who you are. An admin finds why in the server's log.", 400)


def _refused(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "accounts/refused.html", {"reason": reason}, status=status)
