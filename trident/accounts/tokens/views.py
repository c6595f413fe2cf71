from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trident.accounts.forms import ActionForm
from trident.accounts.models.tokens import MAX_NAME, Scope, Token
from trident.accounts.tokens import actions
from trident.accounts.views import SignedIn, posted, status_of

SCOPES = {
    Scope.READ: "Read: see runs, briefs and logs",
    Scope.SUBMIT: "Submit: also write and submit briefs",
    Scope.DECIDE: "Decide: also approve, answer, stop and resume",
    Scope.ALL: "All: whatever your account may do",
}
LENGTHS = {7: "In a week", 30: "In 30 days", 90: "In 90 days", 365: "In a year", 0: "Never"}
ENDED_SHOWN = 10


class TokenForm(ActionForm):
    name = forms.CharField(max_length=MAX_NAME, widget=forms.TextInput({"autocomplete": "off"}))
    scope = forms.TypedChoiceField(
        choices=SCOPES, coerce=lambda number: Scope(int(number)), initial=Scope.SUBMIT, widget=forms.RadioSelect
    )
    days = forms.TypedChoiceField(choices=LENGTHS, coerce=int, initial=90)


@never_cache
def tokens(request: SignedIn) -> HttpResponse:
    form, secret = TokenForm(posted(request)), ""
    if form.is_valid():
        with form.showing_refusal():
            secret = actions.create_token(request.user, **form.cleaned_data)[1]
            form = TokenForm()
    seen = actions.tokens_seen_by(request.user)
    valid = seen & Token.objects.valid()
    context = {
        "form": form,
        "secret": secret,
        "address": request.build_absolute_uri("/").removesuffix("/"),
        "own": valid.filter(user=request.user),
        "others": valid.exclude(user=request.user),
        "ended": seen.filter(user=request.user).exclude(pk__in=valid.values("pk"))[:ENDED_SHOWN],
    }
    return render(request, "tokens/page.html", context, status=200 if secret else status_of(request))


@require_POST
def revoke(request: SignedIn, pk: int) -> HttpResponse:
    messages.success(request, actions.revoke(request.user, pk).name, "removed")
    return redirect("tokens")


urlpatterns = [
    path("settings/tokens", tokens, name="tokens"),
    path("settings/tokens/<int:pk>/revoke", revoke, name="revoke_token"),
]
