from typing import Annotated

import typer

from trident.boot import boot

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes any free one.")]
DEFAULT_PORT = 8000


def serve(port: Port = DEFAULT_PORT) -> None:
    """Run Trident, with its data in TRIDENT_HOME."""
    boot()
    from trident.worker.server import run_server

    run_server(port)
