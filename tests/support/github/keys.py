"""One key pair for all of a test process's Apps, since making one is slow."""

from functools import cache

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def public_key():
    return _key().public_key()


def private_pem():
    return _key().private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()
