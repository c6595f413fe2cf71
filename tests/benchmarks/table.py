"""Running benchmarks, and the one table of their figures."""

import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.benchmarks.timing import Row

MISSED, FAILED = "**Missed**", "**Failed**"


def lines_of(name, benchmark):
    """The cells of each. A benchmark that fails keeps the rows that it has yielded, and gets one that says so."""
    print(f"Timing {name}…", end=" ", file=sys.stderr, flush=True)
    lines, start = [], time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="trident-benchmark-", ignore_cleanup_errors=True) as folder:
            for what, measured, target, met in (Row(*each) for each in benchmark(Path(folder))):
                lines.append([f"`{name}`", what, measured, target, ("Met" if met else MISSED) if target else ""])
    except Exception as error:
        traceback.print_exc()
        lines.append([f"`{name}`", "It did not finish", f"{type(error).__name__}: {error}"[:200], "", FAILED])
    print(f"{time.monotonic() - start:.0f} s", file=sys.stderr)
    return lines


def markdown(lines):
    head = [["Benchmark", "What", "Measured", "Target", "Verdict"], ["---"] * 5]
    cells = ((" ".join(cell.replace("|", r"\|").split()) for cell in line) for line in head + lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
