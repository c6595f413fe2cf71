"""People, invitations, and the ways of signing in."""

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

from tests.access.table import ADMIN, ANYONE, SIGNED_IN, VIEWER, api, page
from trident.accounts.models import Scope
from trident.people.invitations import invite
from trident.people.signin.providers import add_provider

WAYS = "/settings/sign-in"
ROWS = [
    page("GET POST", "/login/second-factor", ANYONE),
    page("GET POST", "/login/passkey", ANYONE),
    page("POST", "/login/with/{provider.key}", ANYONE),
    page("GET", "/login/with/{provider.key}/callback", ANYONE),
    page("GET POST", "/join/{invitation_secret}", ANYONE),
    page("GET POST", "/reset/unknown", ANYONE, status=410),
    *(page("GET POST", f"/confirm{way}", SIGNED_IN) for way in ("", "/code", "/passkey")),
    page("GET", "/confirm/again", SIGNED_IN),
    page("GET", WAYS, SIGNED_IN),
    *(
        page("GET POST", f"{WAYS}/{way}", SIGNED_IN)
        for way in (
            *("password", "password/new", "app", "app/remove", "passkeys", "passkeys/1/remove", "codes/new"),
            *("links/{provider.key}", "links/{provider.key}/remove"),
        )
    ),
    page("GET", f"{WAYS}/codes", SIGNED_IN),
    page("GET POST", "/settings/providers", ADMIN),
    page("GET POST", "/settings/providers/{provider.key}", ADMIN),
    page("GET", "/settings/people", ADMIN),
    page("GET POST", "/settings/people/{viewer.username}", ADMIN),
    page("GET POST", "/settings/invitations", ADMIN),
    page("POST", "/settings/invitations/{invitation.pk}/revoke", ADMIN),
    page("GET", "/settings/projects/{project.name}/members", VIEWER),
    page("POST", "/settings/projects/{project.name}/members", ADMIN),
    page("GET", "/settings/projects/{project.name}/approvals", VIEWER),
    page("POST", "/settings/projects/{project.name}/approvals", ADMIN),
    api("GET", "/people", ADMIN),
    api("GET PATCH DELETE", "/people/{viewer.username}", ADMIN),
    api("POST", "/people/{viewer.username}/reset-link", ADMIN),
    api("GET", "/me/sign-in", SIGNED_IN, scope=Scope.ALL),
    api("GET POST", "/invitations", ADMIN),
    api("DELETE", "/invitations/{invitation.pk}", ADMIN),
    api("GET", "/projects/{project.name}/members", VIEWER),
    api("GET POST", "/sign-in-providers", ADMIN),
    api("PATCH DELETE", "/sign-in-providers/{provider.key}", ADMIN),
]


def furnish(world):
    world.invitation, world.invitation_secret = invite(world.admin, note="A newcomer", roles={})
    client = {"client_id": "trident", "secret": "a secret"}
    world.provider = add_provider(world.admin, kind="github", label="", url=f"http://{world.nowhere}", **client)
    for person in (world.outsider, world.viewer, world.author, world.maintainer, world.admin):
        TOTP.activate(person, generate_totp_secret())
        RecoveryCodes.activate(person)
