import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "trident.settings")
pages = get_asgi_application()  # Loads the apps, which the sockets' modules need.
application = ProtocolTypeRouter({"http": pages, "websocket": import_string("reviewqueue.live.routing.sockets")})
