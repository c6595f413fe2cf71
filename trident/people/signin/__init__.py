"""Signing in, by django-allauth: passwords, second factors, passkeys, GitHub and OpenID Connect."""
