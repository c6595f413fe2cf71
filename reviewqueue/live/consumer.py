"""The socket of one page. It only sends: every action is an ordinary request."""

import asyncio
from collections.abc import Callable
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import QueryDict

from reviewqueue.live.feed import FEED, Watcher
from reviewqueue.live.painter import Fragments, QueueScreen
from reviewqueue.live.rows import Listing
from reviewqueue.live.screens import Screen
from reviewqueue.masking import masked_text
from reviewqueue.queue import Filters
from trident.web.address import is_own_origin


class ScreenConsumer(AsyncWebsocketConsumer):
    def __init__(self, screen: Callable[..., Screen | QueueScreen]) -> None:
        super().__init__()
        self._screen = screen
        self._sender: asyncio.Task[None] | None = None

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self._sender:
                self._sender.cancel()

    async def connect(self) -> None:
        session = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME, "")
        if not self._is_own_page():
            await self.close()
            return
        await self.accept()
        watcher = Watcher(self._screen(**self.scope["url_route"]["kwargs"]), session)
        self._sender = asyncio.create_task(self._send_changes(watcher))

    def _is_own_page(self) -> bool:
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        return is_own_origin(headers.get(b"origin", ""), headers.get(b"host", ""))

    async def _send_changes(self, watcher: Watcher) -> None:
        """The first message holds every fragment, so a page that reconnects is as if loaded afresh.

        An empty message is a heartbeat.
        """
        sent: Fragments = {}
        FEED.join(watcher)
        try:
            while await watcher.changed.wait() and not watcher.close_code:
                watcher.changed.clear()
                before, sent = sent, watcher.fragments
                news = [(before.get(name), new) for name, new in sent.items() if new != before.get(name)]
                html = "".join(new.since(old) if isinstance(new, Listing) else new for old, new in news)
                await self.send(masked_text(html, "text/html", watcher.secrets))
            await self.close(watcher.close_code)
        finally:
            FEED.leave(watcher)


class QueueConsumer(ScreenConsumer):
    def __init__(self) -> None:
        super().__init__(lambda card: QueueScreen(int(card), Filters.of(QueryDict(self.scope["query_string"]))))
