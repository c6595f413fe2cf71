from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.password_validation import validate_password
from django.core.cache import cache
from django.core.exceptions import ValidationError

from trident.accounts.models import digest

MAX_TRIES, TRY_MINUTES = 10, 5


class ActionForm(forms.Form):
    """Parses input for an action, which alone judges it."""

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """Puts each of the action's errors beside its field, or above the form if it has no such field."""
        try:
            yield
        except ValidationError as error:
            for name, errors in error.update_error_dict({}).items():
                self.add_error(name if name in self.fields else None, ValidationError(errors))


class Text(forms.CharField):
    """Several lines. A browser sends them with CRLF."""

    widget = forms.Textarea({"rows": 3})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """Tries are counted by name, since behind a proxy every request has one address."""
        key = f"sign-in-{digest(self.cleaned_data.get('username', ''))}"
        cache.add(key, 0, TRY_MINUTES * 60)
        if cache.incr(key) > MAX_TRIES:
            raise ValidationError(f"There were too many tries for this name. Wait {TRY_MINUTES} minutes.")
        data = super().clean()
        if self.get_user():
            cache.delete(key)
        return data


class FirstAdminForm(ActionForm):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        strip=False, validators=[validate_password], widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    again = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise ValidationError("The two passwords differ.")
