"""Who is behind each socket. It is checked before every drawing, so that a socket ends with its person's access."""

from collections.abc import Set

from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from reviewqueue.viewers import Viewer, viewers_of
from trident.accounts.models import User


def holder_of(session: str) -> User | None:
    request = HttpRequest()
    request.session = SessionStore(session)
    user = get_user(request)
    return user if isinstance(user, User) else None


class Audience:
    def __init__(self) -> None:
        # Django's own check, which takes two queries, is made once for a session. It holds for as long as the session
        # lasts and the account is active with the same password.
        self._holders: dict[str, tuple[int, str]] = {}

    def viewers(self, sessions: Set[str]) -> dict[str, Viewer]:
        """Only for the sessions that are still signed in."""
        lasting = Session.objects.filter(pk__in=sessions, expire_date__gt=timezone.now()).values_list("pk", flat=True)
        known, self._holders = self._holders, {}
        for session in lasting:
            if session in known:
                self._holders[session] = known[session]
            elif user := holder_of(session):
                self._holders[session] = (user.pk, user.password)
        active = User.objects.filter(is_active=True, pk__in={pk for pk, _ in self._holders.values()})
        accounts = {
            (pk, password): admin for pk, password, admin in active.values_list("pk", "password", "is_superuser")
        }
        viewers = viewers_of([pk for pk, _ in accounts], {pk for (pk, _), admin in accounts.items() if admin})
        return {session: viewers[holder[0]] for session, holder in self._holders.items() if holder in accounts}
