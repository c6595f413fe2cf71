import statistics
import time
from typing import NamedTuple


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ms(seconds):
    return f"{seconds * 1000:,.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.1f} ms"


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def spread(samples):
    return f"median {ms(statistics.median(samples))}, p95 {ms(p95(samples))}"


class Row(NamedTuple):
    """A line of the table. A benchmark may yield a plain pair for a figure that has no target."""

    what: str
    measured: str
    target: str = ""
    met: bool = True


def median_within(limit, what, samples, remark=""):
    """`limit` is in seconds."""
    return Row(what, spread(samples) + remark, f"median {ms(limit)}", statistics.median(samples) <= limit)


def p95_within(limit, what, samples, remark=""):
    return Row(what, spread(samples) + remark, f"p95 {ms(limit)}", p95(samples) <= limit)
