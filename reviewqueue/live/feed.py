"""Follows the event table for the sockets of this process. It exists only while one of them is open."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache

from channels.db import database_sync_to_async
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Max
from django.http import Http404, HttpRequest

from reviewqueue.live.screens import Drawing, Screen
from trident import bells
from trident.accounts.models import User
from trident.jobs.models import Event

log = logging.getLogger(__name__)

# Seconds. Events that come within PAUSE of a round share the next one. POLL covers a lost ring, TICK a growing log,
# and REFRESH what changes with no event at all, such as an age, a role or a session.
PAUSE, TICK, POLL, REFRESH = 0.1, 1.0, 5.0, 30.0
# Close codes. The browser connects again after the second, but not after the first.
REFUSED, FAILED = 4403, 1011


@dataclass(eq=False)
class Watcher:
    """One socket's side of the feed. It holds only the newest fragments, so a slow reader builds no backlog."""

    screen: Screen
    session: str
    fragments: Mapping[str, str] = field(default_factory=dict)
    close_code: int | None = None
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    # When to draw it again even if no event comes.
    due: float = 0


def _holder_of(session: str) -> User | None:
    """Read afresh each time, so that signing out or losing the account ends a socket."""
    request = HttpRequest()
    request.session = SessionStore(session)
    user = get_user(request)
    return user if isinstance(user, User) else None


class Feed:
    def __init__(self) -> None:
        self._watchers: set[Watcher] = set()
        self._task: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()
        self._seen: int | None = None

    def join(self, watcher: Watcher) -> None:
        self._watchers.add(watcher)
        if self._task is None or self._task.done():
            self._woken, self._seen = asyncio.Event(), None
            self._task = asyncio.create_task(self._follow())
        self._woken.set()

    def leave(self, watcher: Watcher) -> None:
        self._watchers.discard(watcher)
        if not self._watchers:
            self._woken.set()

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            with closing(bells.Bell(bells.EVENTS)) as bell:
                loop.add_reader(bell, self._answer, bell)
                try:
                    while self._watchers:
                        await self._round()
                finally:
                    loop.remove_reader(bell)
        except Exception:
            log.exception("Live pages could not follow the events.")
            for watcher in self._watchers:
                watcher.close_code = FAILED
                watcher.changed.set()

    def _answer(self, bell: bells.Bell) -> None:
        bell.clear()
        self._woken.set()

    async def _round(self) -> None:
        self._woken.clear()
        for watcher in await database_sync_to_async(self._redraw)(list(self._watchers)):
            watcher.changed.set()
        await asyncio.sleep(PAUSE)
        soonest = min((watcher.due - time.monotonic() for watcher in self._watchers), default=0)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), min(soonest, POLL))

    def _redraw(self, watchers: list[Watcher]) -> list[Watcher]:
        """Draws once for each person and screen, however many tabs show it."""
        jobs, now = self._changed_jobs(), time.monotonic()
        holder, draw = cache(_holder_of), cache(_draw)
        stale = [watcher for watcher in watchers if watcher.due <= now or watcher.screen.shows_any(jobs)]
        for watcher in stale:
            drawing = draw(watcher.screen, holder(watcher.session))
            if isinstance(drawing, Drawing):
                watcher.fragments, watcher.due = drawing.fragments, now + (TICK if drawing.ticks else REFRESH)
            else:
                watcher.close_code, watcher.due = drawing, now + REFRESH
        return stale

    def _changed_jobs(self) -> set[int]:
        """Read before drawing, so that an event during a round brings another round."""
        if self._seen is None:
            self._seen = Event.objects.aggregate(last=Max("pk", default=0))["last"]
        events = dict(Event.objects.filter(pk__gt=self._seen).values_list("pk", "job"))
        self._seen = max(events, default=self._seen)
        return set(events.values())


def _draw(screen: Screen, actor: User | None) -> Drawing | int:
    """The drawing, or a close code. One screen that fails must not hold up the others."""
    try:
        return screen.draw(actor) if actor else REFUSED
    except Http404:
        return REFUSED
    except Exception:
        log.exception("Could not draw %s.", screen)
        return FAILED


FEED = Feed()
