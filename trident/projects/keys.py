"""API keys at rest: encrypted with a key derived from the data folder's secret."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def seal(key: str) -> str:
    return _cipher().encrypt(key.encode()).decode()


def unseal(sealed: str) -> str:
    return _cipher().decrypt(sealed).decode()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("trident.keys", "", algorithm="sha256").digest()))
