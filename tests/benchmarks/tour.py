"""Every page and API route that reads, the main writes and the commands, at the usual size and at ten times it.

seeding.py has the sizes. The routes are those of tests/access/, so a new one is timed as soon as it has its row there.
"""

import json
import statistics
import subprocess
import sys
from functools import partial

import httpx

from tests.benchmarks.stage import SAMPLES
from tests.benchmarks.timing import Row, ms, timed
from tests.support.instance import BRIEF, Instance

TIMES, LIMIT = 10, 0.15
CSRF = "a" * 32
AGENT = {"name": "forge", "kind": "command", "command": ["true"]}
# A place such as {plan} is a fresh decision of that kind each time. An admin sends them.
WRITES = [
    ("POST /decisions/{plan}", {"action": "approve"}),
    ("POST /decisions/{card}/snooze", {"hours": "1"}),
    ("POST /decisions/{card}/assign", {"to": "maintainer"}),
    ("POST /jobs/{run}/comments", {"text": "What does @maintainer think?"}),
    ("POST /runs/{run}/message", {"text": "Keep the old records."}),
    ("POST /briefs/{draft}/duplicate", {}),
    *(
        (f"POST /editor/{verb}", {"copy": json.dumps({"project": "skunkworks", "source": BRIEF, "tab": verb})})
        for verb in ("lint", "save")
    ),
    ("POST /api/v1/decisions/{plan}", {"action": "approve"}),
    ("POST /api/v1/projects/{project}/runs", {"brief": BRIEF}),
    ("POST /api/v1/projects/{project}/briefs", {"text": BRIEF}),
    ("PATCH /api/v1/projects/{project}", {"settings": {"max_rounds": 4}}),
    ("PUT /api/v1/projects/{project}/members/outsider", {"role": "viewer"}),
    ("PUT /api/v1/agents/forge", AGENT),
    ("POST /api/v1/tokens", {"name": "another", "scope": "read"}),
    ("POST /api/v1/invitations", {"note": "A newcomer"}),
]
# Left out are those that serve or move an instance, and `overrule`, which is the same request as `approve`.
COMMANDS = [
    *("queue", "runs", "show D{card}", "diff {built}", "logs {run}", "submit brief.md -p {project}", "login {url}"),
    *("logout", "approve D{plan}", "request-changes D{plan} No.", "answer D{question} Yes.", "retry D{stuck}"),
    *("park D{plan}", "stop {built}", "resume {built}", "map {repo} --task brief.md"),
    *("token viewer", "reset viewer", "agent list", "doctor", "backup backup-{size}.tar.gz"),
]


def tour(folder):
    trident = Instance(folder / "trident", {"TRIDENT_RATE_FACTOR": "100", "XDG_CONFIG_HOME": str(folder)})
    (trident.folder / "brief.md").write_text(BRIEF)
    trident.command("token", "founder", "--admin", check=True)
    command = [sys.executable, "-m", "tests.benchmarks.stage", folder]
    env = trident.env | {"DJANGO_SETTINGS_MODULE": "trident.settings"}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as stage:
        walks = []
        for size in (1, TIMES):
            print(size, file=stage.stdin, flush=True)
            scene = json.loads(stage.stdout.readline())
            with trident:
                walks.append(dict(_walk(trident, scene, size)))
            trident.api = None
    for what, usual in walks[0].items():
        yield _row(what, usual, walks[1][what])


def _row(what, usual, large):
    if refusals := [each for each in (usual, large) if isinstance(each, str)]:
        return Row(f"`{what}`", refusals[0], "An answer", False)
    measured = f"{ms(usual)}, and {ms(large)} at {TIMES} times the size: {large / usual:.1f} times"
    # The limit is that of a page, which a command and an export are not.
    if what.startswith("trident") or what.endswith(".csv"):
        return Row(f"`{what}`", measured, f"{TIMES} times", large <= TIMES * usual)
    return Row(f"`{what}`", measured, f"{ms(LIMIT)}; {TIMES} times", usual <= LIMIT and large <= TIMES * usual)


class Names(dict):
    def __init__(self, cards, **names):
        super().__init__(names)
        self._cards = cards

    def __missing__(self, kind):
        return self._cards[kind].pop()


def _walk(trident, scene, size):
    """Each thing's name, with its seconds, or else with how it failed."""
    keys, names = scene["keys"], Names(scene["cards"], **scene["names"], size=size, url=trident.url)
    with httpx.Client(base_url=trident.url, trust_env=False, timeout=120) as web:
        for kind, what, address, who in scene["readings"]:
            yield what, _median(partial(web.get, address, headers=keys.get(f"{who} {kind}")))
        form = {"cookie": f"{keys['admin page']['cookie']}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        for what, body in WRITES:
            method, address = what.split()
            sent = {"json": body, "headers": keys["admin api"]} if "/api/" in what else {"data": body, "headers": form}
            yield what, _median(lambda m=method, a=address, s=sent: web.request(m, a.format_map(names), **s))
    token = keys["admin api"]["authorization"].split()[1]
    trident.env |= {"TRIDENT_URL": trident.url, "TRIDENT_TOKEN": token}
    for line in COMMANDS:
        arguments, done = line.format_map(names).split(), []
        seconds = timed(lambda arguments=arguments, done=done: done.append(trident.command(*arguments, input=token)))
        # The doctor rightly finds fault with a made-up instance.
        failed = done[0].returncode and line != "doctor"
        yield f"trident {line}", f"Exit {done[0].returncode}: {done[0].stderr[-150:]}" if failed else seconds


def _median(ask):
    answers = []
    seconds = statistics.median(timed(lambda: answers.append(ask())) for _ in range(SAMPLES))
    refused = (each for each in answers if each.is_error or each.headers.get("Location", "").startswith("/login?"))
    return next((f"Status {each.status_code}: {each.text[:100]}" for each in refused), seconds)
