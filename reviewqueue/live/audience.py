"""Who is behind each socket. It is checked before every drawing, so that a socket ends with its person's access."""

from collections.abc import Set
from datetime import datetime

from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from reviewqueue.viewers import NOBODY, Access, Viewer
from trident.accounts.models import User
from trident.database.statements import prepared

_accounts = prepared(lambda: User.objects.filter(is_active=True).values_list("pk", "password"))
_admins = prepared(lambda: User.objects.admins().values_list("pk", flat=True))


@prepared
def _lasting(now: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(expire_date__gt=now).values_list("pk", flat=True)


@prepared
def _account(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk)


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
        self._access: Access | None = None
        self._viewers: dict[int, Viewer] = {}

    def viewers(self, sessions: Set[str]) -> dict[str, Viewer]:
        """Only for the sessions that are still signed in. Whole tables are quicker to read than 500 chosen rows."""
        lasting = set(_lasting(timezone.now()))
        holders = self._holders = {session: each for session, each in self._holders.items() if session in lasting}
        for session in (sessions & lasting) - holders.keys():
            if user := holder_of(session):
                holders[session] = (user.pk, user.password)
        accounts = set(_accounts())
        access = Access.read(_admins())
        if access != self._access:
            self._access, self._viewers = access, access.viewers()
        return {
            session: self._viewers.get(holders[session][0], NOBODY)
            for session in sessions
            if holders.get(session) in accounts
        }

    def holder(self, session: str) -> User | None:
        """Of a session that `viewers` has just found signed in."""
        return _account.first(self._holders[session][0])
