import os
import subprocess
from pathlib import Path

import pytest

from tests.docs.manual import BLOCKS
from tests.support.instance import TRIDENT, Instance
from tests.support.repository import Repository


class Reader:
    """Someone at a terminal in their clone of the project "shop", with the manual's briefs saved as files."""

    def __init__(self, trident):
        self.trident = trident
        self.repo = Repository.create(trident.folder / "shop", {"invoice/total.py": "def total(invoice): ...\n"})
        briefs = {"brief.md": "briefs.md#writing-briefs", "batch.md": "planning.md#batches"}
        self.repo.write({file: BLOCKS[name].text for file, name in briefs.items()})
        agent = trident.agent()
        settings = {"builder": agent, "reviewers": [agent], "checks": {"tests": "true"}}
        trident.post("/projects", {"name": "shop", "source": str(self.repo.path), "settings": settings}, 201)
        self.env = trident.env | {
            "PATH": f"{Path(TRIDENT).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(trident.folder),
            "XDG_CACHE_HOME": str(trident.folder / "cache"),
            "XDG_CONFIG_HOME": str(trident.folder / "config"),
            "no_proxy": "127.0.0.1",
            "TRIDENT_URL": trident.url,
            "TRIDENT_TOKEN": trident.api.headers["Authorization"].removeprefix("Bearer "),
        }

    def types(self, commands, exits=0):
        shell = ["bash", "-e", "-o", "pipefail", "-c", commands]
        done = subprocess.run(shell, cwd=self.repo.path, env=self.env, capture_output=True, text=True, timeout=120)
        assert done.returncode == exits, f"{commands}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def get(self, path):
        return self.trident.api.get(path).raise_for_status().json()


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("manual"), on_postgresql=False) as trident:
        yield Reader(trident)


@pytest.fixture
def first_reader(own_trident):
    """For an example that names the instance's first run and decisions."""
    return Reader(own_trident)
