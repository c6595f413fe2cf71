from typing import Any

from channels.routing import URLRouter
from channels.security.websocket import AllowedHostsOriginValidator, WebsocketDenier
from channels.sessions import CookieMiddleware
from django.urls import re_path

from reviewqueue.batches.screen import BatchScreen
from reviewqueue.live.consumer import QueueConsumer, ScreenConsumer
from reviewqueue.roadmaps import RoadmapScreen
from reviewqueue.runs.screen import RunScreen


def _run(run: str, tab: str, attempt: str, commit: str) -> RunScreen:
    return RunScreen(int(run), tab, int(attempt), commit)


NUMBER, TAB = "[0-9]{1,18}", "|".join(RunScreen.PANES)

ROUTES: dict[str, Any] = {
    rf"^live/queue/(?P<card>{NUMBER})\Z": QueueConsumer.as_asgi(),
    rf"^live/runs/(?P<run>{NUMBER})/(?P<tab>{TAB})/(?P<attempt>{NUMBER})/(?P<commit>[0-9a-f]*)\Z": (
        ScreenConsumer.as_asgi(screen=_run)
    ),
    rf"^live/batches/(?P<batch>{NUMBER})\Z": ScreenConsumer.as_asgi(screen=lambda batch: BatchScreen(int(batch))),
    rf"^live/roadmaps/(?P<pk>{NUMBER})\Z": ScreenConsumer.as_asgi(screen=lambda pk: RoadmapScreen(int(pk))),
    "": WebsocketDenier.as_asgi(),
}
patterns: list[Any] = [re_path(pattern, consumer) for pattern, consumer in ROUTES.items()]
sockets = AllowedHostsOriginValidator(CookieMiddleware(URLRouter(patterns)))
