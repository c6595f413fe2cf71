"""Text that Trident did not write itself, made fit for a pull request."""

from trident.github.client import Client
from trident.github.defusing import defuse
from trident.pipeline.host_paths import without_host_paths


def published(client: Client, text: str) -> str:
    return defuse(without_host_paths(text, client.repository.project))
