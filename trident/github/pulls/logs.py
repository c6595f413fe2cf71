"""Why a check failed, in few enough words for a prompt."""

import re
from collections import deque
from contextlib import suppress
from itertools import islice

import httpx

from trident.agents.text import shorten
from trident.github.client import Client
from trident.github.errors import Rejected
from trident.github.pulls.ci import Report

MAX_EXCERPT = 8000
MAX_DOWNLOAD = 50_000_000
MAX_ANNOTATIONS = 20
TIMEOUT_SECONDS = 30
NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[0-9;]*[A-Za-z]")
FAILED_STEP = "##[error]Process completed with exit code"


def why_it_failed(client: Client, report: Report) -> str:
    found = report.found
    output = found.get("output") or {}
    parts = [found.get("description"), output.get("title"), output.get("summary"), output.get("text")]
    with suppress(Rejected):
        if output.get("annotations_count"):
            annotations = islice(client.pages(f"check-runs/{found['id']}/annotations"), MAX_ANNOTATIONS)
            parts += [f"{each['path']}:{each['start_line']}: {each['message']}" for each in annotations]
    said = shorten("\n".join(filter(None, parts)), MAX_EXCERPT)
    log = _log(client, found["id"]) if report.kind == "job" else ""
    return "\n".join(filter(None, [said, log])) or "It gave no log that Trident can read."


def _log(client: Client, job: int) -> str:
    """Up to the first step that failed, or else the last error. What follows is mostly cleaning up."""
    recent: deque[str] = deque(maxlen=200)
    excerpt: list[str] = []
    with suppress(Rejected, KeyError, httpx.HTTPError):
        # The address is on a storage host, which must not get the token.
        address = client.send("GET", f"actions/jobs/{job}/logs").headers["location"]
        with httpx.stream("GET", address, timeout=TIMEOUT_SECONDS) as response:
            for line in response.raise_for_status().iter_lines():
                recent.append(line := NOISE.sub("", line)[:1000])
                if line.startswith("##[error]"):
                    excerpt = list(recent)
                if line.startswith(FAILED_STEP) or response.num_bytes_downloaded > MAX_DOWNLOAD:
                    break
    return "\n".join(excerpt or recent)[-MAX_EXCERPT:]
