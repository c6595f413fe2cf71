"""Web Push."""

import json
import re
from dataclasses import asdict
from urllib.parse import urlsplit

from py_vapid import Vapid  # type: ignore[import-untyped]
from pywebpush import WebPushException, webpush  # type: ignore[import-untyped]

from reviewqueue.notices.courier.parcel import Outcome, Parcel

KEEP_SECONDS = 24 * 3600
# Apple refuses every push whose sender is not named by a domain that could be public.
PUBLIC_NAME = re.compile(r"([\w-]+\.)+(?!(localhost|local|internal|lan|home|arpa|test|invalid|example)$)[a-z][\w-]+")
NAMELESS = "mailto:trident@example.com"


def send(parcel: Parcel) -> Outcome:
    host = urlsplit(parcel.origin).hostname or ""
    try:
        webpush(
            json.loads(parcel.address),
            json.dumps(asdict(parcel.message), ensure_ascii=False),
            vapid_private_key=Vapid.from_raw(parcel.push_key.encode()),
            vapid_claims={"sub": f"https://{host}" if PUBLIC_NAME.fullmatch(host) else NAMELESS},
            headers={"Urgency": "low" if parcel.message.silent else "high"},
            ttl=KEEP_SECONDS,
            timeout=10,
        )
    except WebPushException as error:
        if (status := error.response.status_code) in (404, 410):
            return Outcome("gone", "The device no longer takes notices, so it was removed. Turn them on there again.")
        return Outcome("failed", f"The push service answered with status {status}.")
    return Outcome("sent")
