"""Signing a phone in with a QR code. It stands in for the password, and not for a second factor."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache

from reviewqueue.notices.models import SignInCode
from trident.accounts.models import User, digest
from trident.accounts.views import SignedIn
from trident.audit.sign_ins import record_sign_in
from trident.people.signin.views import sign_in
from trident.web.address import link

MINUTES = 2


@transaction.atomic
def issue(actor: User) -> str:
    """The secret of a new code, which voids the person's earlier one."""
    secret = secrets.token_urlsafe(32)
    code = {"digest": digest(secret), "expires": timezone.now() + timedelta(minutes=MINUTES)}
    SignInCode.objects.update_or_create(user=actor, defaults=code)
    record_sign_in(actor, "phone_code.made", actor.username)
    return secret


def holder(secret: str) -> User | None:
    valid = SignInCode.objects.filter(digest=digest(secret), expires__gt=timezone.now(), user__is_active=True)
    return code.user if (code := valid.first()) else None


@transaction.atomic
def spend(secret: str) -> User | None:
    user = holder(secret)
    if not (SignInCode.objects.filter(digest=digest(secret)).delete()[0] and user):
        return None
    record_sign_in(user, "phone_code.used", user.username)
    return user


@never_cache
def show_code(request: SignedIn) -> HttpResponse:
    context: dict[str, object] = {"public": settings.TRIDENT_PUBLIC_URL, "minutes": MINUTES, "focused": True}
    if settings.TRIDENT_PUBLIC_URL and request.method == "POST":
        import segno  # Here, because it would slow every start.

        url = link(reverse("use_code", args=[issue(request.user)]))
        context |= {"url": url, "picture": mark_safe(segno.make(url).svg_inline(omitsize=True, light="#fff"))}
    return render(request, "notices/code.html", context)


@login_not_required
@never_cache
def use_code(request: HttpRequest, secret: str) -> HttpResponse:
    """A link preview or a scanner opens the page too, so only its button spends the code."""
    user = spend(secret) if request.method == "POST" else holder(secret)
    if user and request.method == "POST":
        return sign_in(request, user, "notices")
    return render(request, "notices/use_code.html", {"holder": user, "minutes": MINUTES}, status=200 if user else 410)
