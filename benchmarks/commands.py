"""Every command as a new process, start-up included: time, and peak memory.

The studies are simulated. "First", which ``--full`` adds, is the small study with no compiled
kernels at all, as after installing. Each command then pays for its own.
"""

import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import duration, print_markdown, run_python
from benchmarks.inputs import points_and_labels, simulated_study, write_tidy
from lassolab.core import PointSet
from lassolab.datasets import write_labels, write_points
from lassolab.study import Study

# Sets, points in each, and people. The files of points and labels hold one such set.
SIZES = {"small": (10, 300, 10), "ten times the people": (10, 300, 100), "large": (10, 10_000, 20)}
COMMANDS = (
    "--help",
    "status study.db",
    "new made.db --sets points.csv",
    "add study.db points.csv",
    "protocol study.db",
    "import made.db tidy",
    "export study.db made",
    "export study.db made --format clustbench",
    "merge study.db original.db",
    "backup study.db made.db",
    "regroup study.db P1 b",
    "station study.db 1 --of 2",
    "exclude study.db P1 --reason test",
    "include study.db P1",
    "rename study.db --participant P1 Q1",
    "withdraw study.db P1 --yes",
    "generate points.csv --outliers 100 --out made.csv",
    "cluster points.csv --algorithm perceptual --out made.csv",
    "cluster points.csv --algorithm kmeans:k=silhouette --out made.csv",
    "compare labels.csv labels.csv",
    "indices points.csv",
    "indices study.db",
    "agreement study.db",
    "score study.db --algorithm kmeans:k=3",
    "score study.db",
    "tune study.db --algorithm kmeans:k=2 --grid k=2,3,4,5",
    "report study.db made",
    "fit study.db made.json",
)
COMPILING = ("cluster", "compare", "indices", "agreement", "score", "tune", "report", "fit")


def prepare(folder, sets, n, people):
    folder.mkdir()
    write_tidy(simulated_study(sets, n, people), folder / "tidy")
    Study.import_into(folder / "original.db", folder / "tidy")
    points, labels = points_and_labels(n, seed=99)
    write_points(PointSet("points", points), folder / "points.csv")
    write_labels(labels, folder / "labels.csv")


def run_in(folder, command, **environment):
    with chdir(folder):
        for made in Path().glob("made*"):
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        shutil.copy("original.db", "study.db")
        return run_python("-m", "lassolab", *command.split(), **environment)


def row(scratch, command):
    first = ""
    if command.startswith(COMPILING) and "--full" in sys.argv:
        with tempfile.TemporaryDirectory() as empty:
            first = duration(run_in(scratch / "small", command, NUMBA_CACHE_DIR=empty).seconds)
    run_in(scratch / "small", command)
    runs = [run_in(scratch / size, command) for size in SIZES]
    cells = [f"{duration(run.seconds)}, {run.peak_megabytes:.0f} MB" for run in runs]
    return f"`{command}`", first, *cells


def main():
    with tempfile.TemporaryDirectory() as name:
        for size, shape in SIZES.items():
            prepare(Path(name, size), *shape)
        columns = ["{} sets × {:,} points × {} people".format(*shape) for shape in SIZES.values()]
        print_markdown(["command", "first", *columns], (row(Path(name), c) for c in COMMANDS))


if __name__ == "__main__":
    main()
