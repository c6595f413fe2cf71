"""The server on its own: starting, idling and answering."""

import time

import psutil

from tests.benchmarks.timing import Row, ms, spread, timed
from tests.support.instance import Instance
from tests.support.repository import Repository

# Processor time is counted in hundredths of a second, and the first sweeps are still part of starting.
SETTLING_SECONDS, IDLE_SECONDS = 2, 15


def server(folder):
    with Instance(folder / "trident") as trident:
        run = trident.run(Repository.create(folder / "repo"))
        run.asks("plan")
        trident.kill()
        seconds = timed(trident.start)
        yield Row("Start to ready, on an existing data folder", ms(seconds), "2 s", seconds <= 2)
        time.sleep(SETTLING_SECONDS)

        processes = [psutil.Process(trident.server.pid), *trident.services()]
        before = _processor_time(processes)
        time.sleep(IDLE_SECONDS)
        share = (_processor_time(processes) - before) / IDLE_SECONDS
        memory = sum(process.memory_full_info().pss for process in processes)
        yield Row("Idle", f"{share:.2%} of a core, {memory / 1e6:.0f} MB PSS", "1% of a core", share <= 0.01)

        yield "`GET /runs/{id}`", spread([timed(run.get) for _ in range(300)])


def _processor_time(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)
