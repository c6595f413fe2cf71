import statistics
import time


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
