"""The process that fills the tour's instance. It reads a size on each line, and answers with what to ask for."""

import json
import re
import sys
from pathlib import Path

import django
import pytest
from django.test.utils import setup_test_environment

SAMPLES = 3
# What a route needs besides its row's address. An export holds at most 2,000 briefs.
INPUT = {"quote": "path=spec.md&key=fees", "briefs.md": "q=draft", "export": "q=draft", "paths": "typed=module"}
# They would time a service that is not there.
ELSEWHERE = ("repositories", "callback")


def readings(world):
    """Each row of tests/access/ that someone may read: its kind, its name, its address, and who reads it."""
    from tests.access.table import ADMIN, ANYONE, NO_ONE, areas

    for row in (row for area in areas().values() for row in area.ROWS):
        is_read = "GET" in row.methods and row.kind != "socket" and row.who != NO_ONE and not row.status
        last = row.address.partition("?")[0].rpartition("/")[2]
        if is_read and last not in ELSEWHERE:
            who = "stranger" if row.who == ANYONE else "admin" if row.who == ADMIN else "maintainer"
            name = re.sub(r"\{(\w+)\.\w+\}", r"{\1}", row.address)
            more = f"{'&' if '?' in name else '?'}{INPUT[last]}" if last in INPUT else ""
            yield row.kind, f"GET {name}", row.address.format_map(vars(world)) + more, who


def main(folder):
    from django.db import transaction
    from django_q.models import OrmQ

    from tests.access.world import PROJECT, furnished, visitors
    from tests.benchmarks.seeding import USUAL, grow, waiting_run
    from tests.pages.records import ask, planned
    from tests.support.repository import Repository
    from trident.accounts.models import Scope
    from trident.jobs.pausing import pause

    world = furnished(Repository.create(folder / "repo"), pytest.MonkeyPatch())
    # No job takes a step, so that the data stays as it is, and nothing else uses the cores.
    pause(world.admin)
    cast = [each for kind in visitors(world).values() for each in kind if each.rank and each.scope in (None, Scope.ALL)]
    keys = {f"{each.rank.name.lower()} {'api' if each.token else 'page'}": each.headers for each in cast}
    done = 0
    for times in map(int, sys.stdin):
        with transaction.atomic():
            grow(world, {thing: usual * (times - done) for thing, usual in USUAL.items()})
            fresh = [waiting_run(world, world.project) for _ in range(30)]
            cards = {
                "question": [planned(fresh.pop(), questions=[{"text": "Which?"}]).pk for _ in range(SAMPLES)],
                "stuck": [ask(fresh.pop(), "stuck", cause="other", summary="It broke.").pk for _ in range(SAMPLES)],
                "plan": [planned(run).pk for run in fresh],
            }
            OrmQ.objects.all().delete()
        done = times
        names = {"project": PROJECT, "run": world.run.pk, "built": world.built.pk, "card": world.merge_card.pk}
        names |= {"draft": world.draft.pk, "repo": str(world.repo.path)}
        print(json.dumps({"readings": list(readings(world)), "keys": keys, "cards": cards, "names": names}), flush=True)


if __name__ == "__main__":
    django.setup()
    setup_test_environment()
    main(Path(sys.argv[1]))
