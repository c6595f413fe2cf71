import resource
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.pages.conftest import admin, new_run, project
from tests.support.instance import Instance
from tests.support.repository import Repository

__all__ = ["admin", "new_run", "project"]
MEMORY = 2**30


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A server none of whose processes can take over 1 GB. It is paused, so only a request changes anything."""
    folder = tmp_path_factory.mktemp("limits")
    with Instance(folder / "trident") as trident:
        for pid in (trident.server.pid, *(each.pid for each in trident.services())):
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
        repo = Repository.create(folder / "repo")
        run = trident.run(repo)
        card = run.asks("plan")["id"]
        trident.api.put("/pause", json={"paused": True}).raise_for_status()
        yield SimpleNamespace(trident=trident, repo=repo, folder=folder, run=run.id, card=card, project=run.project)
