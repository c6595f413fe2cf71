"""Tells the whole story to a real GitHub, with scripted agents and a Trident of its own."""

import argparse
import os
import secrets
import sys
import tempfile
from pathlib import Path

import httpx

from tests.github.story import Story, forge_script
from tests.support.github.fixtures import add_project
from tests.support.instance import Instance


def main():
    parser = argparse.ArgumentParser(
        prog="scripts/github-story",
        description="Opens an issue in a scratch repository, and merges a small file into its default branch. "
        "The token is read from GITHUB_TOKEN.",
    )
    parser.add_argument("repository", metavar="OWNER/NAME", help="a repository with a commit, and no rules or CI")
    parser.add_argument("--url", default="", help="the address of an Enterprise Server")
    parser.add_argument("--poll", type=float, default=3, metavar="SECONDS", help="time between looks (default: 3)")
    given = parser.parse_args()
    if not (token := os.environ.pop("GITHUB_TOKEN", "").strip()):
        parser.error("set GITHUB_TOKEN to a token that may write to the repository")

    grace = int(given.poll * 4)  # GitHub takes a moment to show a new status.
    file, polling = f"trident-story-{secrets.token_hex(3)}.txt", {"TRIDENT_GITHUB_POLL_SECONDS": str(given.poll)}
    with tempfile.TemporaryDirectory(prefix="trident-story-") as folder, Instance(Path(folder), polling) as trident:
        connection = trident.post("/github/connections", {"url": given.url, "token": token}, 201)
        project = add_project(trident, connection["id"], given.repository, forge_script(file), ci_grace=grace)
        with httpx.Client(
            base_url=connection["api_url"], headers={"Authorization": f"Bearer {token}"}, timeout=30
        ) as you:
            Story(trident, project, given.repository, you, you, file, given.poll, 300, narrate=print).tell()


if __name__ == "__main__":
    try:
        main()
    except (AssertionError, httpx.HTTPError) as error:
        sys.exit(f"The story broke off. {error}")
