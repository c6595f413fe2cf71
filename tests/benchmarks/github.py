"""GitHub, played by the stand-in on this machine: webhooks, and what the API's quota is spent on."""

import json
import time
from contextlib import suppress

import httpx
from websockets.sync.client import connect

from tests.benchmarks.timing import Row, p95_within, timed
from tests.pages.browsing import PASSWORD, member
from tests.support.github import checks
from tests.support.github.fixtures import connect_project
from tests.support.github.server import GitHub
from tests.support.instance import Instance, eventually
from tests.support.repository import Repository

POLLS_AN_HOUR = 120
# A card names a check while it is under way.
CHECK = "the-slow-check"


def github(folder):
    # Polls are set off by hand, so that an hour of them takes seconds.
    with Instance(folder / "trident", {"TRIDENT_GITHUB_POLL_SECONDS": "3600"}) as trident:
        stand_in = GitHub(folder / "github")
        project = connect_project(trident, stand_in, Repository.create(folder / "repo"), plan_gate="auto", ci_grace=0)
        yield _merged_run(project)
        run = project.submit()
        card = run.asks("merge")
        yield _idle_hour(project)
        yield p95_within(1, "A webhook to its live card", list(_to_the_card(project, run, card)))
        yield p95_within(0.05, "Answering a webhook", list(_answers(project)))
        stand_in.close()


def _merged_run(project):
    run = project.submit()
    run.asks("merge")
    checks.report(project.repo, run["head"])
    run.decide("merge")
    run.merges()
    calls = _settled(project.github)
    writes, counted = (sum(map(which, calls)) for which in (lambda call: call.verb != "GET", lambda call: call.counted))
    return "API requests for a merged run", f"{len(calls)}, of which {counted} cost quota and {writes} write"


def _idle_hour(project):
    github, repo = project.github, project.repo
    _settled(github)
    github.calls.clear()
    for poll in range(POLLS_AN_HOUR):
        if poll == POLLS_AN_HOUR // 2:  # Once an hour the token is renewed, and the permissions are read.
            github.expire_tokens()
            repo.emit("installation", repo.owner)
        repo.emit("repository", repo.owner)
        eventually(lambda done=poll: sum(call.path.endswith("/issues") for call in github.calls) > done)
    spent = sum(call.status != 304 for call in _settled(github))
    what = f"Quota for an idle hour ({POLLS_AN_HOUR} polls), with one pull request open"
    return Row(what, f"{spent} requests", "under 20", spent < 20)


def _to_the_card(project, run, card):
    trident, webhooks = project.trident, project.github.webhooks
    with httpx.Client(base_url=trident.url, trust_env=False) as browser:
        form = {"username": member(trident, project.project), "password": PASSWORD}
        browser.post("/login", data=form | {"csrfmiddlewaretoken": browser.get("/login").cookies["csrftoken"]})
        cookie = {"Cookie": f"sessionid={browser.cookies['sessionid']}"}
    address = f"ws://127.0.0.1:{trident.port}/live/queue/{card['id']}"
    with connect(address, origin=trident.url, additional_headers=cookie, proxy=None) as socket:
        for _ in range(10):
            checks.report(project.repo, run["head"], name=CHECK)
            with suppress(TimeoutError):
                while True:
                    socket.recv(1)
            webhooks.mode = "held"
            checks.report(project.repo, run["head"], None, CHECK)
            start = time.perf_counter()
            webhooks.release()
            while CHECK not in socket.recv(30):
                pass
            yield time.perf_counter() - start


def _answers(project):
    webhooks = project.github.webhooks
    for number in range(200):
        body = json.dumps({"repository": project.repo.json, "sha": f"{number:040}", "padding": "x" * 20_000}).encode()
        yield timed(lambda body=body: webhooks.deliver(webhooks.hooks[0], "status", body))
        assert webhooks.answers[-1] == ("status", 202)


def _settled(github):
    """Trident's requests to the API, once they have ceased."""
    seen = None
    while seen != (seen := len(github.calls)):
        time.sleep(1)
    return [call for call in github.calls if call.path.startswith("/api/")]
