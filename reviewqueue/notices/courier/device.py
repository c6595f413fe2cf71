"""Web Push."""

import json
from dataclasses import asdict
from urllib.parse import urlsplit

from py_vapid import Vapid  # type: ignore[import-untyped]
from pywebpush import WebPushException, webpush  # type: ignore[import-untyped]

from reviewqueue.notices.courier.parcel import Outcome, Parcel

KEEP_SECONDS = 24 * 3600


def send(parcel: Parcel) -> Outcome:
    key = Vapid.from_raw(parcel.push_key.encode())
    key.conf["no-strict"] = True  # Or it refuses a host whose name has no dot.
    try:
        webpush(
            json.loads(parcel.address),
            json.dumps(asdict(parcel.message), ensure_ascii=False),
            vapid_private_key=key,
            vapid_claims={"sub": f"https://{urlsplit(parcel.origin).hostname}"},
            headers={"Urgency": "low" if parcel.message.silent else "high"},
            ttl=KEEP_SECONDS,
            timeout=10,
        )
    except WebPushException as error:
        if (status := error.response.status_code) in (404, 410):
            return Outcome("gone", "The device no longer takes notices, so it was removed. Turn them on there again.")
        return Outcome("failed", f"The push service answered with status {status}.")
    return Outcome("sent")
