from tests.benchmarks.table import lines_of, markdown
from tests.benchmarks.timing import median_within, p95_within


def test_the_table_marks_each_miss_and_keeps_the_rows_of_a_benchmark_that_fails():
    def breaks(folder):
        samples = [0.1] * 9 + [0.3]
        yield median_within(0.15, "Usually", samples)
        yield p95_within(0.15, "At worst", samples)
        yield "Read | write", "3"
        raise TimeoutError("No\nanswer")

    assert markdown(lines_of("pages", breaks)).splitlines()[2:] == [
        "| `pages` | Usually | median 100 ms, p95 210 ms | median 150 ms | Met |",
        "| `pages` | At worst | median 100 ms, p95 210 ms | p95 150 ms | **Missed** |",
        r"| `pages` | Read \| write | 3 |  |  |",
        "| `pages` | It did not finish | TimeoutError: No answer |  | **Failed** |",
    ]
