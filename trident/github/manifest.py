"""What Trident asks GitHub to make an App from."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.conf import settings

from trident.github.needs import APP_PERMISSIONS, EVENTS
from trident.github.webhooks import hook_url


def manifest(key: UUID, address_of: Callable[[str], str]) -> dict[str, Any]:
    """`address_of` gives a named page's address, as the person's browser reaches it."""
    app = {
        # A name is unique on its host. The person can change it there.
        "name": f"Trident {key.hex[:6]}",
        "url": address_of("queue"),
        "redirect_url": address_of("github_app_created"),
        "setup_url": address_of("github_app_installed"),
        "setup_on_update": True,
        "public": False,
        "default_permissions": APP_PERMISSIONS,
    }
    # GitHub refuses a webhook on a local address.
    hook = {"hook_attributes": {"url": hook_url(key)}, "default_events": EVENTS}
    return app | hook if settings.TRIDENT_PUBLIC_URL else app


def creation_url(web_url: str, organisation: str, key: UUID) -> str:
    owner = f"/organizations/{organisation}" if organisation else ""
    return f"{web_url}{owner}/settings/apps/new?state={key}"
