"""allauth announces a wrong password or code, but not a passkey that it refuses. These forms record one."""

from typing import Any

from allauth.mfa.webauthn.forms import AuthenticateWebAuthnForm, LoginWebAuthnForm, ReauthenticateWebAuthnForm
from django.core.exceptions import ValidationError

from trident.audit.sign_ins import record_sign_in


class SecondFactorForm(AuthenticateWebAuthnForm):
    def clean_credential(self) -> Any:
        try:
            return super().clean_credential()
        except ValidationError as refusal:
            if self.user is None:
                record_sign_in(None, "sign_in.failed", "A passkey")
            elif refusal.code != "too_many_login_attempts":
                record_sign_in(self.user, "sign_in.second_factor_failed", self.user.username, kind="webauthn")
            raise


class SignInForm(SecondFactorForm, LoginWebAuthnForm):
    pass


class ConfirmForm(SecondFactorForm, ReauthenticateWebAuthnForm):
    pass
