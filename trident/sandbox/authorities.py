"""A company's own certificate authorities, in each of the forms that tools want them."""

import os
import ssl
import warnings
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, pkcs12

from trident.sandbox.room import RoomError

SETTING = "TRIDENT_CA_FILE"
# Each of these replaces a tool's own list, so it names the public authorities too.
WANT_ALL = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"),
    *("PIP_CERT", "CARGO_HTTP_CAINFO", "NPM_CONFIG_CAFILE"),
)
# What git, git-lfs and Trident's own libraries read.
OWN = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS")
JAVA_PASSWORD = "changeit"


def company_certificates(environ: Mapping[str, str]) -> str:
    """As PEM. The file may be PEM or DER, which is how Windows and Keychain export one."""
    if not (name := environ.get(SETTING)):
        return ""
    try:
        content = Path(name).expanduser().read_bytes()
        is_pem = b"-----BEGIN" in content
        found = x509.load_pem_x509_certificates(content) if is_pem else [x509.load_der_x509_certificate(content)]
    except OSError as error:
        raise RoomError(f"{SETTING} names {name}, which cannot be read: {error.strerror}.") from None
    except ValueError:
        raise RoomError(f"{SETTING} names {name}, which holds no certificate in PEM or DER form.") from None
    return _as_pem(found).decode()


def trust_company(environ: MutableMapping[str, str], bundle: Path) -> None:
    """For this process and the programs that it starts, beside all that they trusted before."""
    if company := company_certificates(environ).encode():
        named = [path for name in OWN if (path := Path(environ.get(name, ""))).is_file()]
        certificates = _distinct(_public(), *(path.read_bytes() for path in named), company)
        (draft := bundle.with_suffix(f".{os.getpid()}")).write_bytes(_as_pem(certificates))
        environ.update(dict.fromkeys(OWN, str(draft.replace(bundle))))


def _public() -> bytes:
    return Path(ssl.get_default_verify_paths().cafile or certifi.where()).read_bytes()


def _distinct(*bundles: bytes) -> list[x509.Certificate]:
    with warnings.catch_warnings(action="ignore"):  # Some old roots have serial numbers that are now irregular.
        return list(dict.fromkeys(x509.load_pem_x509_certificates(b"\n".join(bundles))))


def _as_pem(certificates: list[x509.Certificate]) -> bytes:
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in certificates)


@dataclass(frozen=True)
class Authorities:
    files: dict[str, bytes]

    @classmethod
    def configured(cls, environ: Mapping[str, str]) -> "Authorities":
        if not (company := company_certificates(environ).encode()):
            return cls({})
        certificates = _distinct(_public(), company)
        entries = [pkcs12.PKCS12Certificate(each, b"%d" % number) for number, each in enumerate(certificates)]
        java = pkcs12.serialize_java_truststore(entries, BestAvailableEncryption(JAVA_PASSWORD.encode()))
        return cls({"company.pem": company, "authorities.pem": _as_pem(certificates), "authorities.p12": java})

    def variables(self, kit: str) -> dict[str, str]:
        if not self.files:
            return {}
        return dict.fromkeys(WANT_ALL, f"{kit}/authorities.pem") | {"NODE_EXTRA_CA_CERTS": f"{kit}/company.pem"}

    def java_options(self, kit: str) -> list[str]:
        store = "-Djavax.net.ssl.trustStore"
        return [f'{store}="{kit}/authorities.p12"', f"{store}Password={JAVA_PASSWORD}"] if self.files else []
