import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.github.story import Story, forge_script
from tests.support.github.fixtures import POLLING
from tests.support.instance import Instance


def story_of(connected):
    people = map(connected.github.client, ["teammate", "owner"])
    return Story(connected.trident, connected.project, connected.repo.full_name, *people)


@pytest.mark.timeout(600)
def test_an_issue_becomes_a_merged_pull_request_by_webhooks_that_each_come_twice(connect, github, tmp_path):
    github.webhooks.mode = "twice"
    with Instance(tmp_path / "trident", {"TRIDENT_GITHUB_POLL_SECONDS": "3600"}) as trident:
        story_of(connect(forge_script("record.txt"), trident=trident, ci_grace=0)).tell()
        assert {status for _, status in github.webhooks.answers} == {202}


@pytest.mark.long
@pytest.mark.timeout(600)
def test_the_command_for_real_github_tells_it_with_one_token_and_polling_alone(github, shop):
    command = [sys.executable, "-m", "tests.github.live", shop.full_name, "--url", github.url, "--poll", "0.2"]
    env = os.environ | {"GITHUB_TOKEN": github.token("owner"), "no_proxy": "127.0.0.1"}
    told = subprocess.run(command, env=env, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert told.returncode == 0, told.stdout + told.stderr
    assert "none twice" in told.stdout


@pytest.mark.long
@pytest.mark.timeout(900)
def test_nothing_is_posted_twice_though_trident_is_killed_after_each_write(connect, github, tmp_path):
    with Instance(tmp_path / "trident", POLLING) as trident:
        connected = connect(forge_script("record.txt"), trident=trident, ci_grace=0)

        def kill(call):
            """Before the write is answered. Only the launcher lives, and starts the rest again."""
            for process in trident.services():
                with suppress(psutil.NoSuchProcess):
                    process.kill()

        github.after_write = kill
        story_of(connected).tell()
    assert len(github.writes) > 15
