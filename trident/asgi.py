import os

from channels.routing import ProtocolTypeRouter
from django.utils.module_loading import import_string

from trident.web.limits import limit_sockets
from trident.web.threads import pages

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "trident.settings")
http = pages()  # Loads the apps, which the sockets' modules need.
sockets = limit_sockets(import_string("reviewqueue.live.routing.sockets"))
application = ProtocolTypeRouter({"http": http, "websocket": sockets})
