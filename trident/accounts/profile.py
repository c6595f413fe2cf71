"""The name and address by which commits credit a person, and their time zone."""

from typing import Any

from django import forms
from django.contrib import messages
from django.forms.utils import flatatt
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from trident.accounts.actions import change_profile
from trident.accounts.clock import set_zone, zones
from trident.accounts.forms import ActionForm
from trident.accounts.views import SignedIn, posted, status_of


class LongSelect(forms.Select):
    """Django's own draws two templates for each option, which for 600 takes longer than any page."""

    def render(self, name: str, value: object, attrs: Any = None, renderer: object = None) -> SafeString:
        marked = ((key, " selected" if key == value else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', marked)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


class ProfileForm(ActionForm):
    name = forms.CharField(required=False, max_length=150)
    email = forms.EmailField(required=False)
    time_zone = forms.ChoiceField(required=False, choices=lambda: [(zone, zone) for zone in zones()], widget=LongSelect)


def profile(request: SignedIn) -> HttpResponse:
    user = request.user
    initial = {"name": user.get_full_name(), "email": user.email, "time_zone": user.time_zone or "UTC"}
    form = ProfileForm(posted(request), initial=initial)
    if form.is_valid():
        with form.showing_refusal():
            change_profile(user, name=form.cleaned_data["name"], email=form.cleaned_data["email"])
            if zone := form.cleaned_data["time_zone"]:
                set_zone(user, zone)
            messages.success(request, "Your profile", "saved")
            return redirect("settings")
    return render(request, "accounts/profile.html", {"form": form}, status=status_of(request))
