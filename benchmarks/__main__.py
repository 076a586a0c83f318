"""Run every benchmark, one at a time: ``python -m benchmarks [--full]``."""

import os
import platform
import subprocess
import sys

NAMES = (
    "indices", "canvas", "measures", "storage", "files", "researcher", "report", "perceptual",
    "subspace", "commands", "functions",
)  # fmt: skip


def main():
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for name in NAMES:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
