"""A backup does not know who was shut out after it, or which runs were stopped. So one admin looks first."""

from django.contrib.sessions.models import Session

from trident.accounts.actions import OPERATOR
from trident.accounts.models import ResetLink, Token, User
from trident.jobs.pausing import pause_after_restore
from trident.operations.archive import BackupError
from trident.people import invitations


def close_doors(admin: str) -> list[str]:
    """Ends what no one could tell from a leaked copy, and pauses. Returns what the operator should know."""
    admin = _who_looks(admin)
    tokens = Token.objects.valid().count()
    for invitation in invitations.open_invitations(OPERATOR):
        invitations.revoke(OPERATOR, invitation.pk)
    Token.objects.valid().revoke(OPERATOR)
    ResetLink.objects.all().delete()
    Session.objects.all().delete()
    pause_after_restore(OPERATOR, admin)
    return [
        f"Sessions, invitations, reset links and {tokens} token{'s' * (tokens != 1)} have ended. "
        "`trident token NAME` makes a new token.",
        f"The instance is paused, sends nothing out, and lets only {admin or 'a new admin'} sign in. "
        "Anyone removed and any run stopped after the backup is back. Put that right, then press Unpause.",
    ]


def _who_looks(name: str) -> str:
    """Empty if no admin can sign in, since the next start then prints the link that makes one."""
    admins = sorted(User.objects.admins().able_to_sign_in().values_list("username", flat=True))
    if name in admins or (not name and len(admins) < 2):
        return name or "".join(admins)
    choices = ", ".join(admins) or "none, so leave it out"
    raise BackupError(f"With --admin, name the one who signs in first. Admins who can: {choices}.")
