"""Run benchmarks, one at a time, into results/: ``python -m benchmarks [NAME…] [--full]``."""

import os
import platform
import subprocess
import sys
from pathlib import Path

RESULTS = Path(__file__).with_name("results")
NAMES = (
    "indices", "canvas", "measures", "storage", "files", "researcher", "report", "perceptual",
    "subspace", "participation", "web", "methods", "commands", "functions",
)  # fmt: skip


def run(name, options):
    """Show the output as it comes, and keep it only if the benchmark ran to its end."""
    command = ["-m", f"benchmarks.{name}", *options]
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    lines = [f"# Benchmark: {name}\n\nWritten by `python {' '.join(command)}` on {machine}.\n\n"]
    print(lines[0], end="", flush=True)
    with subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode == 0:
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / f"{name}.md").write_text("".join(lines), encoding="utf-8")
    return process.returncode == 0


def main():
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    names = [word for word in sys.argv[1:] if word not in options] or NAMES
    if failed := [name for name in names if not run(name, options)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
