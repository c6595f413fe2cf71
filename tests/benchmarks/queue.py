"""The queue on a large instance: loading it, and a change reaching many open pages."""

import json
import random
import re
import selectors
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import timedelta

import httpx

from tests.benchmarks.timing import Row, median_within, ms, p95_within, spread, timed
from tests.support.instance import Instance
from tests.support.repository import Repository

PROJECTS, OPEN, PAST, PEOPLE, TEAMS, CHANGES = 20, 1000, 100_000, 500, 10, 40
HANDSHAKE = (
    "GET /live/queue/{card} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\nCookie: sessionid={session}\r\n"
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def queue(folder):
    with Instance(folder / "trident") as trident:
        run = trident.run(Repository.create(folder / "repo"))
        run.asks("plan")
        env = trident.env | {"DJANGO_SETTINGS_MODULE": "trident.settings"}
        command = [sys.executable, "-m", "tests.benchmarks.queue"]
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:

            def ask(what):
                print(what, file=writer.stdin, flush=True)
                return json.loads(writer.stdout.readline())

            admin, *people = ask("fill")
            yield from _loading(trident, admin)
            for teams, step in [(TEAMS, "teams"), (PEOPLE, "scatter")]:
                ask(step)
                delays = _fan_out(trident, people, ask)
                what = f"A commit reaching {PEOPLE} people's sockets, with {teams} different sets of projects"
                yield p95_within(0.05, what, delays) if teams == TEAMS else (what, spread(delays))


def _loading(trident, session):
    with httpx.Client(base_url=trident.url, cookies={"sessionid": session}, trust_env=False) as client:
        first = timed(lambda: client.get("/").raise_for_status())
        times = [timed(lambda: client.get("/").raise_for_status()) for _ in range(50)]
        what = f"The queue, with {OPEN:,} open decisions and {PAST:,} past runs"
        yield median_within(0.05, what, times, f"; {ms(first)} for a server's first page")
        page = client.get("/")
        files = [client.get(path) for path in set(re.findall(r'"(/static/[^"#]+)', page.text))]
        size = sum(each.raise_for_status().num_bytes_downloaded for each in [page, *files])
        what = f"Its first load, compressed, in {len(files) + 1} requests"
        yield Row(what, f"{size / 1000:.0f} KB", "100 KB", size <= 100_000)


def _fan_out(trident, sessions, ask):
    """Each person has one of the open cards on their screen. The clock starts when the commit has ended.

    The clients are bare sockets, because 500 real ones in one process would be slower than the server. They answer
    no ping, so the changes have to end within the 40 seconds that the server allows for that.
    """
    delays = []
    with ExitStack() as stack, selectors.DefaultSelector() as lines:
        for session, card in zip(sessions, ask("cards"), strict=True):
            line = stack.enter_context(socket.create_connection(("127.0.0.1", trident.port)))
            line.sendall(HANDSHAKE.format(card=card, host=f"127.0.0.1:{trident.port}", session=session).encode())
            lines.register(line, selectors.EVENT_READ)
        _until_all_hear(lines, b"live-list")
        for _ in range(CHANGES):
            time.sleep(0.3)
            title = f"Change {time.time()}"
            committed = ask(f"change {title}")
            delays += [moment - committed for moment in _until_all_hear(lines, title.encode())]
    return delays


def _until_all_hear(lines, words):
    heard, moments = defaultdict(bytes), {}
    while len(moments) < len(lines.get_map()):
        ready = lines.select(60)
        assert ready, "The server has gone quiet."
        for key, _ in ready:
            received = key.fileobj.recv(1 << 20)
            assert received, "The server has closed a socket."
            heard[key.fd] += received
            if words in heard[key.fd]:
                moments.setdefault(key.fd, time.time())
    return moments.values()


class Writer:
    """Runs in a process of its own, on the server's database. Everyone is a member of the first project."""

    def __init__(self):
        from trident.pipeline.models import Run

        self.model = Run.objects.get()

    def fill(self):
        from django.db import transaction
        from django.test import Client
        from django.utils import timezone

        from tests.benchmarks.seeding import add_runs
        from trident.accounts.models import User
        from trident.jobs.models import Decision, Hold, Job
        from trident.projects.models import Project

        now, model, card = timezone.now(), self.model, self.model.decisions.get()
        with transaction.atomic():
            others = [Project(name=f"other-{number}", source="", base="main") for number in range(PROJECTS - 1)]
            self.projects = [model.project, *Project.objects.bulk_create(others)]

            def runs(count, **fields):
                jobs = [
                    Job(
                        project=self.projects[number % PROJECTS],
                        kind=Job.RUN,
                        title=f"Make report {number} add up",
                        changed=now - timedelta(minutes=5 * number),
                        **fields,
                    )
                    for number in range(count)
                ]
                return add_runs(jobs, model.version)

            past = runs(PAST, state=Job.State.FINISHED, step="merged")
            waiting = runs(OPEN - 1, step="plan_gate")
            Hold.objects.bulk_create(Hold(job=job, kind=Hold.Kind.DECISION) for job in waiting)
            for jobs, state in [(past, Decision.State.SETTLED), (waiting, Decision.State.OPEN)]:
                Decision.objects.bulk_create(
                    Decision(project=job.project, job=job, kind="plan", subject=card.subject, state=state)
                    for job in jobs
                )
            self.people = User.objects.bulk_create(User(username=f"person-{number}") for number in range(PEOPLE))
            clients = {user: Client() for user in [User.objects.get(username="admin"), *self.people]}
            for user, client in clients.items():
                client.force_login(user)
        return [client.cookies["sessionid"].value for client in clients.values()]

    def teams(self, count=TEAMS):
        from trident.projects.models import Member, Role

        Member.objects.all().delete()
        Member.objects.bulk_create(
            Member(user=user, project=project, role=Role.MAINTAINER)
            for number, user in enumerate(self.people)
            for project in [self.projects[0], *random.Random(number % count).sample(self.projects[1:], 4)]
        )

    def scatter(self):
        self.teams(PEOPLE)

    def cards(self):
        cards = list(self.projects[0].decisions.in_queue().values_list("pk", flat=True))
        return [cards[number % len(cards)] for number in range(PEOPLE)]

    def change(self, title):
        """Retitles the run at the top of everyone's queue."""
        from django.db import transaction

        from trident.jobs.state import advancing, change

        committed = []
        advancing.set(self.model.pk)
        with transaction.atomic():
            transaction.on_commit(lambda: committed.append(time.time()))
            with change(self.model, "retitled", title=title):
                pass
        return committed[0]


if __name__ == "__main__":
    import django

    django.setup()
    writer = Writer()
    for line in sys.stdin:
        name, *arguments = line.strip().split(" ", 1)
        print(json.dumps(getattr(writer, name)(*arguments)), flush=True)
