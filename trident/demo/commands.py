from django.conf import settings
from django.core.exceptions import ValidationError

from trident.boot import boot, fail
from trident.locks import is_locked
from trident.worker.commands import DEFAULT_PORT, Port


def demo(port: Port = DEFAULT_PORT) -> None:
    """Start a run on a sample repository, with scripted agents and no API key. Serves it unless Trident is running."""
    boot()
    from trident.accounts.actions import OPERATOR
    from trident.demo.actions import start_sample
    from trident.worker.server import run_server

    try:
        run = start_sample(OPERATOR)
    except ValidationError as error:
        fail(" ".join(error.messages))
    print(f"The sample is run {run.pk}, “{run.title}”. Its agents are scripted; all else is real.", flush=True)
    home = settings.TRIDENT_HOME
    if is_locked(home.lock("server")):
        print(f"Follow it at {home.address.read_text()}")
    else:
        run_server(port)
