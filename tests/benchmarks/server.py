"""The server on its own: starting, idling and answering."""

import time

import psutil

from tests.benchmarks.timing import ms, spread, timed
from tests.support.instance import BRIEF, Instance
from tests.support.repository import Repository

IDLE_SECONDS = 10


def server(folder):
    with Instance(folder / "trident") as trident:
        run = trident.run(Repository.create(folder / "repo"))
        run.asks("plan")
        trident.kill()
        yield "Start to ready, on an existing data folder", ms(timed(trident.start)), ""

        processes = [psutil.Process(trident.server.pid), *trident.services()]
        before = _processor_time(processes)
        time.sleep(IDLE_SECONDS)
        share = (_processor_time(processes) - before) / IDLE_SECONDS
        memory = sum(process.memory_full_info().pss for process in processes)
        yield "Idle", f"{share:.1%} of a core, {memory / 1e6:.0f} MB PSS", ""

        yield "GET /runs/{id}", spread([timed(run.get) for _ in range(300)]), ""
        (folder / "brief.md").write_text(BRIEF)
        check = [timed(lambda: trident.command("brief", "check", folder / "brief.md", check=True)) for _ in range(10)]
        yield "trident brief check", spread(check), ""


def _processor_time(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)
