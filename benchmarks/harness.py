"""What the benchmarks share: timing, peak memory, outside data and Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float


def best_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The fastest of as many calls as fit the budget, which is at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_python(*arguments: object, **environment: str) -> Run:
    """Time a new Python process, start-up included, and take its peak memory (Linux)."""
    command = [sys.executable, "-S", "-c", _WATCHER, sys.executable, *map(str, arguments)]
    output = subprocess.check_output(command, env=os.environ | environment)
    return Run(*map(float, output.split()))


def reference_folder() -> Path:
    """The folder of outside data. Without it, the benchmark says why and stops."""
    folder = os.environ.get("LASSOLAB_REFERENCE_DATA")
    if not folder:
        print("Skipped: this needs outside data. Set LASSOLAB_REFERENCE_DATA.")
        raise SystemExit(0)
    return Path(folder)


def duration(seconds: float) -> str:
    """Format a time with three digits."""
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_markdown(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table row by row, as it is measured."""
    print("\n| " + " | ".join(columns) + " |\n|" + " --- |" * len(columns))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
