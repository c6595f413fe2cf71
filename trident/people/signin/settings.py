"""allauth's settings. Only the routes in `trident.people.signin.urls` exist, and none of them signs anyone up."""

ACCOUNT_ADAPTER = "trident.people.signin.adapters.Accounts"
MFA_ADAPTER = "trident.people.signin.adapters.Factors"
SOCIALACCOUNT_ADAPTER = "trident.people.signin.social.Providers"

ACCOUNT_FORMS = {"login": "trident.people.signin.forms.SignInForm"}
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
# Only failures count, because a whole office may sign in from one address.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "30/m/ip,10/5m/key"}

MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_PASSKEY_LOGIN_ENABLED = True
MFA_FORMS = {
    "login_webauthn": "trident.people.signin.passkeys.SignInForm",
    "authenticate_webauthn": "trident.people.signin.passkeys.SecondFactorForm",
    "reauthenticate_webauthn": "trident.people.signin.passkeys.ConfirmForm",
}
# Here allauth counts successes too, and its own limit is 10.
MFA_RATE_LIMITS = {"webauthn_login": "60/m/ip"}
MFA_TOTP_ISSUER = "Trident"
MFA_TOTP_TOLERANCE = 1

# allauth counts tries in the cache, so every web process must share it. When it is full it forgets counts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cached",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
