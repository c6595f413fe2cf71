"""Where an admin sets up signing in with GitHub or OpenID Connect."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from trident.accounts.actions import require_admin
from trident.accounts.forms import ActionForm
from trident.accounts.models import Provider
from trident.accounts.views import SignedIn, posted, status_of
from trident.accounts.ways import links_of
from trident.people.signin import providers as actions


class ClientForm(ActionForm):
    client_id = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "off"}))
    secret = forms.CharField(required=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))


class ProviderForm(ClientForm):
    kind = forms.ChoiceField(choices=Provider.Kind.choices)
    label = forms.CharField(required=False, max_length=60)
    url = forms.CharField(required=False, max_length=300)


@sensitive_post_parameters()
def providers(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    form = ProviderForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            added = actions.add_provider(request.user, **form.cleaned_data)
            messages.success(request, added.label, "added")
            return redirect("provider", added.key)
    context = {"form": form, "providers": Provider.objects.all(), "callback": actions.callback_of(request, "NAME")}
    return render(request, "accounts/providers.html", context, status=status_of(request))


@sensitive_post_parameters()
def provider(request: SignedIn, key: str) -> HttpResponse:
    require_admin(request.user)
    shown = actions.provider_named(key)
    form = ClientForm(posted(request), initial={"client_id": shown.client_id})
    if form.is_valid():
        with form.showing_refusal():
            if "remove" in request.POST:
                messages.success(request, actions.remove_provider(request.user, key).label, "removed")
            else:
                messages.success(request, actions.change_provider(request.user, key, **form.cleaned_data).label)
            return redirect("providers")
    linked = links_of().filter(provider=key).count()
    context = {"form": form, "provider": shown, "callback": actions.callback_of(request, key), "linked": linked}
    return render(request, "accounts/provider.html", context, status=status_of(request))
