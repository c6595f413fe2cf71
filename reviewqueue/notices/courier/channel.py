"""Chat, mail and the like, through Apprise."""

import logging
import re
from urllib.parse import unquote

from apprise import Apprise, AppriseAsset, NotificationManager, NotifyFormat, OverflowMode
from apprise.plugins import url_to_dict

from reviewqueue.notices.courier.parcel import Outcome, Parcel

# Apprise can also run programs and write to the desktop, the system log or a printer, so services are let in by name.
SERVICES = {
    "NotifySlack": "Slack",
    "NotifyDiscord": "Discord",
    "NotifyTelegram": "Telegram",
    "NotifyEmail": "Mail",
    "NotifyNtfy": "ntfy",
    "NotifyWorkflows": "Teams",
    "NotifyGoogleChat": "Google Chat",
    "NotifyMattermost": "Mattermost",
    "NotifyMatrix": "Matrix",
    "NotifyRocketChat": "Rocket.Chat",
    "NotifyZulip": "Zulip",
    "NotifySignalAPI": "Signal",
    "NotifyGotify": "Gotify",
    "NotifyPushover": "Pushover",
    "NotifyJSON": "JSON webhook",
}
READS_A_FILE = re.compile(r"template|pgp.*")

# Services differ in what they escape, and some read markup in plain text, so markup is swapped for look-alikes.
LOOK_ALIKES = str.maketrans("@<>[]*_`~|\\&:", "＠‹›［］∗＿ˋ∼∣＼＆∶")
MARKUP = re.compile(r"[@<>\[\]*`~|\\]|(?<![^\W_])_|_(?![^\W_])|&(?=#|\w+;)|:(?=//|[\w+-]+:)")


def send(parcel: Parcel) -> Outcome:
    asset = AppriseAsset(allow_path="", allow_url="", image_path_mask=False)
    asset.app_id = asset.app_desc = "Trident"
    asset.image_url_mask = asset.image_url_logo = ""
    parsed = url_to_dict(parcel.address)  # type: ignore[no-untyped-call]
    if parsed and any(READS_A_FILE.fullmatch(option) for option in parsed.get("qsd", ())):
        return Outcome("refused", "An option that reads a file, such as template or pgp, is not allowed.")
    plugin = Apprise.instantiate(parsed, asset=asset) if parsed and _is_allowed(parsed["schema"]) else None
    if plugin is None:
        return Outcome("refused", f"This is not a complete Apprise URL for one of: {', '.join(SERVICES.values())}.")
    plugin.overflow_mode = OverflowMode.SPLIT
    plugin.optional = False  # Or a failure would be reported as success.

    message, service = parcel.message, SERVICES[type(plugin).__name__]
    body = "\n".join([*map(inert, message.lines), parcel.origin + message.path])
    result = Apprise(plugin, asset=asset).notify(
        body, inert(message.title), body_format=NotifyFormat.TEXT, log_level=logging.WARNING
    )
    if result:
        return Outcome("sent", service=service)
    said = next((entry.message for entry in result.logs()), "The service did not accept it.")
    return Outcome("failed", _without_secrets(said, parcel.address)[:300], service)


def inert(text: str) -> str:
    """The same words, which now mention no one and format nothing."""
    return MARKUP.sub(lambda found: found[0].translate(LOOK_ALIKES), text)


def _is_allowed(scheme: str) -> bool:
    return NotificationManager()[scheme].__name__ in SERVICES  # type: ignore[no-untyped-call]


def _without_secrets(text: str, url: str) -> str:
    """Any part of a URL may be its secret, even an ntfy topic."""
    rest = url.partition("://")[2]
    parts = {each for part in re.split(r"[/:@?&=,]", rest) for each in (part, unquote(part)) if len(each) > 2}
    for part in sorted(parts, key=len, reverse=True):
        text = text.replace(part, "…")
    return text
