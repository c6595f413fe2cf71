"""The doors that are Trident's own. Each ends in `sign_in`, so none goes round a second factor."""

from allauth.account.decorators import reauthentication_required
from allauth.account.internal.flows.login import record_authentication
from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.socialaccount.signals import social_account_removed
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trident.accounts.actions import an_admin_can_sign_in, create_first_admin, is_invited
from trident.accounts.forms import NewAccountForm, NewPasswordForm
from trident.accounts.models import Provider, User, digest
from trident.accounts.resets import reset_link, reset_password
from trident.accounts.views import SignedIn, posted, status_of
from trident.accounts.ways import links_of, ways_of
from trident.jobs.models import Job
from trident.people import invitations
from trident.people.signin.providers import provider_named
from trident.people.signin.social import LINK, SIGN_IN, leave_for


def sign_in(request: HttpRequest, user: User, then: str, *, chose_password: bool = False) -> HttpResponse:
    """`then` names the page that follows, once any second factor has been given."""
    request.session.flush()  # Nothing that was proved earlier in this browser counts.
    if chose_password:
        record_authentication(request, user, "password")
    response: HttpResponse = perform_login(request, user, redirect_url=reverse(then))
    return response


@login_not_required
@never_cache
def first_run(request: HttpRequest, secret: str) -> HttpResponse:
    if not is_invited(secret):
        return render(request, "accounts/link_used.html", {"an_admin_exists": an_admin_can_sign_in}, status=410)
    form = NewAccountForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            admin = create_first_admin(secret, form.cleaned_data["username"], form.cleaned_data["password"])
            # After `trident demo`, the sample is already on its way to the queue.
            return sign_in(request, admin, "queue" if Job.objects.exists() else "start", chose_password=True)
    return render(request, "accounts/first_run.html", {"form": form}, status=status_of(request))


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """A link preview opens the page too, so only its form spends the invitation."""
    if not (invitation := invitations.invitation_with(digest(secret))):
        return render(request, "accounts/link_ended.html", status=410)
    form, provider = NewAccountForm(posted(request)), request.POST.get("provider")
    form.fields["password"].required = form.fields["again"].required = not provider
    if form.is_valid():
        with form.showing_refusal():
            name = form.cleaned_data["username"]
            if provider:
                invitations.newcomer(name)
                return leave_for(request, provider, SIGN_IN, invitation=invitation.digest, name=name)
            user = invitations.accept(invitation.digest, name, form.cleaned_data["password"])
            return sign_in(request, user, "queue", chose_password=True)
    context = {"form": form, "invitation": invitation, "providers": Provider.objects.all()}
    return render(request, "accounts/join.html", context, status=status_of(request))


@login_not_required
@never_cache
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    if not (link := reset_link(secret)):
        return render(request, "accounts/link_ended.html", status=410)
    form = NewPasswordForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            user = reset_password(secret, form.cleaned_data["password"])
            return sign_in(request, user, "queue", chose_password=True)
    return render(request, "accounts/reset.html", {"form": form, "link": link}, status=status_of(request))


@login_not_required
@never_cache
@require_POST
def sign_in_with(request: HttpRequest, key: str) -> HttpResponse:
    return leave_for(request, key, SIGN_IN, get_next_redirect_url(request))


def ways(request: SignedIn) -> HttpResponse:
    mine = ways_of(request.user)
    providers = [(each, mine.links.get(each.key)) for each in Provider.objects.all()]
    return render(request, "accounts/ways.html", {"ways": mine, "providers": providers})


def sign_in_again(request: SignedIn) -> HttpResponse:
    """How someone with no password or second factor shows that it is still they."""
    providers = Provider.objects.filter(key__in=list(ways_of(request.user).links))
    return render(request, "accounts/again.html", {"providers": providers, "next": get_next_redirect_url(request)})


@never_cache
@reauthentication_required
def link(request: SignedIn, key: str) -> HttpResponse:
    if request.method == "POST":
        return leave_for(request, key, LINK, name=request.user.username)
    return redirect("mfa_index")


@reauthentication_required
@transaction.atomic
def unlink(request: SignedIn, key: str) -> HttpResponse:
    provider, links = provider_named(key), links_of(user=request.user)
    account = get_object_or_404(links, provider=key)
    if not request.user.has_usable_password() and links.count() == 1:
        messages.error(request, f"{provider.label} is your only way to sign in. Set a password first.")
    elif request.method == "POST":
        account.delete()
        social_account_removed.send(type(account), request=request, socialaccount=account)
        messages.success(request, provider.label, "removed")
    return redirect("mfa_index")
