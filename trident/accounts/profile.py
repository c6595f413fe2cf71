"""The name and address by which commits credit a person."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from trident.accounts.actions import change_profile
from trident.accounts.forms import ActionForm
from trident.accounts.views import SignedIn, posted, status_of


class ProfileForm(ActionForm):
    name = forms.CharField(required=False, max_length=150)
    email = forms.EmailField(required=False)


def profile(request: SignedIn) -> HttpResponse:
    form = ProfileForm(posted(request), initial={"name": request.user.get_full_name(), "email": request.user.email})
    if form.is_valid():
        with form.showing_refusal():
            change_profile(request.user, **form.cleaned_data)
            messages.success(request, "Your profile", "saved")
            return redirect("settings")
    return render(request, "accounts/profile.html", {"form": form}, status=status_of(request))
