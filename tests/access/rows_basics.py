"""What is open to all, and tokens."""

from tests.access.table import ANYONE, NO_ONE, OWNER_OR_ADMIN, SIGNED_IN, api, page, socket
from trident.accounts.models import Scope, Token

ROWS = [
    page("GET", "/healthz", ANYONE),
    page("GET", "/manifest.webmanifest", ANYONE),
    page("GET", "/worker.js", ANYONE),
    page("GET", "/offline", ANYONE),
    api("GET", "/docs", ANYONE),
    api("GET", "/openapi.json", ANYONE),
    api("GET", "/", ANYONE, status=404),
    api("GET POST", "/nowhere", ANYONE, status=404),
    socket("/live/nowhere", NO_ONE),
    page("GET POST", "/settings/tokens", SIGNED_IN),
    page("POST", "/settings/tokens/{token.pk}/revoke", OWNER_OR_ADMIN),
    api("GET", "/token", SIGNED_IN),
    api("GET", "/tokens", SIGNED_IN, scope=Scope.ALL),
    api("POST", "/tokens", SIGNED_IN, json={"name": "another", "scope": "read"}),
    api("DELETE", "/tokens/{token.pk}", OWNER_OR_ADMIN),
]


def furnish(world):
    world.token = Token.objects.issue(world.maintainer, world.maintainer)[0]
    world.patch.setattr("trident.web.health.is_ready", lambda: True)
