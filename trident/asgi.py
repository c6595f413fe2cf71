import os

from channels.routing import ProtocolTypeRouter
from django.utils.module_loading import import_string

from trident.pages import pages

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "trident.settings")
http = pages()  # Loads the apps, which the sockets' modules need.
application = ProtocolTypeRouter({"http": http, "websocket": import_string("reviewqueue.live.routing.sockets")})
