"""Handing a message to the courier, and keeping what came of it."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from datetime import datetime

from cryptography.fernet import InvalidToken
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from reviewqueue.notices.courier.parcel import Message, Outcome, Parcel
from reviewqueue.notices.models import Destination, Failure
from trident.projects.keys import unseal
from trident.sandbox.routes import own_addresses
from trident.web.address import link

DEADLINE_SECONDS = 30


def _private_push_key() -> bytes:
    """Derived from the data folder's secret, so it is made once and stored nowhere. The zero keeps it on the curve."""
    return b"\0" + salted_hmac("trident.push", "", algorithm="sha256").digest()[1:]


def public_push_key() -> str:
    key = ec.derive_private_key(int.from_bytes(_private_push_key()), ec.SECP256R1()).public_key()
    return urlsafe_base64_encode(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def send(destination: Destination, message: Message) -> Outcome:
    """Makes no query once the destination's owner is loaded, so any thread can call it."""
    try:
        address = unseal(destination.sealed_address)
    except InvalidToken:
        return Outcome("refused", "Its address was stored under another secret key. Remove it, and add it again.")
    parcel = Parcel(
        kind=destination.kind,
        address=address,
        message=message,
        origin=link(""),
        push_key=urlsafe_base64_encode(_private_push_key()),
        may_be_private=destination.may_be_private,
        own_addresses=[str(address) for address in own_addresses()],
    )
    try:
        courier = subprocess.run(
            [sys.executable, "-P", "-m", "reviewqueue.notices.courier"],
            input=json.dumps(asdict(parcel)).encode(),
            capture_output=True,  # What it logs may quote the address.
            env=os.environ | {"NETRC": os.devnull},  # Or requests would sign in with the operator's passwords.
            timeout=DEADLINE_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        return Outcome("failed", f"The service gave no answer in {DEADLINE_SECONDS} seconds.")
    except (subprocess.CalledProcessError, OSError) as error:
        return Outcome("failed", f"Trident could not run its sender: {error}")
    return Outcome(**json.loads(courier.stdout))


def record(destination: Destination, outcome: Outcome, now: datetime, consequence: str = "") -> None:
    """Call it in a transaction that has seen the destination still exist."""
    stored = Destination.objects.filter(pk=destination.pk)
    if outcome.result == "sent":
        stored.update(reached=now, failures=0, not_before=None)
        Failure.objects.filter(destination=destination).delete()
        return
    reason = outcome.reason if outcome.result == "gone" else f"{outcome.reason} {consequence}".strip()
    failure = {"owner": destination.owner, "label": destination.label, "reason": reason, "at": now}
    Failure.objects.update_or_create(destination=destination, defaults=failure)
    if outcome.result == "gone":
        stored.delete()
