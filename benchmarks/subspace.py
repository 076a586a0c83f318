"""The ten subspace algorithms, beside ELKI and beside OpenSubspace's recorded runs.

It needs Debian's ``elki`` and a JDK. ``--full`` lets ELKI's slowest runs finish.
"""

import os
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from benchmarks.subspace_runs import Recorded, estimator, recorded_runs
from lassolab.analysis.comparing import all_measures
from lassolab.core import Cluster, Clustering
from lassolab.datasets import read_points, read_true

DATA = {"glass": "real/glass", "D10": "dimensions/D10", "D20": "dimensions/D20"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LASSOLAB_THREADS": "1"}

METHOD = """\
Everything runs on one thread, at equal parameters. Our time is the fastest of several fits after a
first one, which loads the kernels; a randomised algorithm shows its median run, by 1 − CE, of five
seeds. F1 is against the classes, noise included. The peer's figures are in brackets. A ratio is
given only for like results: the numbers of clusters are within a fifth of each other, and our F1 is
at most 0.05 below the peer's.
"""

ELKI_JAR = Path("/usr/share/java/elki.jar")
ELKI = ["java", "-cp", ELKI_JAR, Path(__file__).with_name("WarmElki.java")]
ELKI_PACKAGE = "de.lmu.ifi.dbs.elki.algorithm.clustering.subspace"
ELKI_WARM_UP_SECONDS = 2
ELKI_TIMEOUT = 60 if "--full" in sys.argv else 15
# Its DOC is left out: it takes neither a number of clusters nor a limit on trials.
ELKI_OPTIONS = {
    "CLIQUE": "-clique.xsi {XI} -clique.tau {TAU}",
    "SUBCLU": "-subclu.epsilon {E} -subclu.minpts {M}",
    "PROCLUS": "-projectedclustering.k {K} -projectedclustering.l {D} -proclus.seed 0",
    "P3C": "-p3c.alpha {A} -p3c.threshold 1e-{P}",
}

LARGE_MODELS = {
    "MINECLUS": "Mineclus(min_fraction=0.01, beta=0.25, half_width=50, n_clusters=10)",
    "PROCLUS": "Proclus(n_clusters=10, avg_dims=32)",
}
LARGE = """
import pathlib, sys, time
from lassolab.algorithms import Mineclus, Proclus
from lassolab.datasets import make_subspace_data
from lassolab.metrics import clustering_error
model = {model}
model.fit(make_subspace_data(500, 50).points)
data = make_subspace_data(100_000, 50)
start = time.perf_counter()
model.fit(data.points)
seconds = time.perf_counter() - start
quality = 1 - clustering_error(data.hidden, model.clusters_)
pathlib.Path(sys.argv[1]).write_text(f"{{seconds}} {{quality}}")
"""


class Result(NamedTuple):
    clusters: int
    f1: float
    seconds: float


class Pair(NamedTuple):
    """One algorithm on one data set, run by us and by a peer."""

    run: Recorded
    ours: Result
    theirs: Result

    @property
    def alike(self):
        fewer, more = sorted([self.ours.clusters, self.theirs.clusters])
        return fewer >= 0.8 * more and self.ours.f1 >= self.theirs.f1 - 0.05

    @property
    def ratio(self):
        return self.theirs.seconds / self.ours.seconds


@cache
def dataset(name):
    stem = reference_folder() / "subspace/data" / DATA[name]
    data = read_points(stem.with_suffix(".arff"))
    n, d = data.points.shape
    return data.points, data.labels, read_true(stem.with_suffix(".true"), n_objects=n, n_dims=d)


def measure(run):
    points, classes, hidden = dataset(run.dataset)
    models = [estimator(run.algorithm, run.options)]
    if "random_state" in models[0].get_params():
        models = [clone(models[0]).set_params(random_state=seed) for seed in range(5)]
    scored = [
        (all_measures(hidden, model.fit(points).clusters_, classes, with_accuracy=False), model)
        for model in models
    ]
    scores, model = sorted(scored, key=lambda pair: pair[0]["ce"])[len(scored) // 2]
    seconds = best_seconds(partial(model.fit, points), 0.3)
    return Result(int(scores["clusters"]), scores["f1"], seconds)


def times(ratio):
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


def print_pairs(peer, pairs):
    print_markdown(
        ["algorithm", "data", "clusters", "F1", "lassolab", peer, "ratio"],
        (
            (
                pair.run.algorithm,
                pair.run.dataset,
                f"{pair.ours.clusters:,} ({pair.theirs.clusters:,})",
                f"{pair.ours.f1:.2f} ({pair.theirs.f1:.2f})",
                duration(pair.ours.seconds),
                duration(pair.theirs.seconds),
                times(pair.ratio) if pair.alike else "unlike results",
            )
            for pair in pairs
        ),
    )
    if ratios := [pair.ratio for pair in pairs if pair.alike]:
        print(
            f"\nOn the {len(ratios)} of {len(pairs)} rows with like results, the ratios run from "
            f"{times(min(ratios))} to {times(max(ratios))}, with a geometric mean of "
            f"{times(geometric_mean(ratios))}."
        )


def run_elki(run, folder):
    points, classes, hidden = dataset(run.dataset)
    file = folder / run.dataset
    np.savetxt(file, points, fmt="%.10f")  # it misreads longer numbers
    command = [*ELKI, str(ELKI_WARM_UP_SECONDS), f"{ELKI_PACKAGE}.{run.algorithm}", "-dbc.in", file]
    command += ELKI_OPTIONS[run.algorithm].format(**run.options).split()
    done = subprocess.run(command, capture_output=True, text=True, timeout=ELKI_TIMEOUT, check=True)
    seconds, *lines = done.stdout.splitlines()
    found = Clustering([Cluster(map(int, line.split())) for line in lines], len(points))
    f1 = all_measures(hidden, found, classes, with_accuracy=False)["f1"]
    return Result(len(found), f1, float(seconds))


def print_elki(runs, results, folder):
    print(
        "Side by side with ELKI 0.7.1, which has four of the ten with these parameters. Its time "
        f"is the fastest of those that one JVM makes in {ELKI_WARM_UP_SECONDS} s, and at least two."
    )
    if not ELKI_JAR.exists():
        print("\nNot measured: elki is not installed.")
        return
    pairs = []
    for run, ours in zip(runs, results, strict=True):
        if run.algorithm in ELKI_OPTIONS:
            try:
                pairs.append(Pair(run, ours, run_elki(run, folder)))
            except subprocess.TimeoutExpired:
                print(f"Its {run.algorithm} on {run.dataset} was stopped after {ELKI_TIMEOUT} s.")
    print_pairs("ELKI", pairs)


def print_recorded(runs, results):
    print(
        "\nOpenSubspace's times were recorded on another, similar machine, as warmed-up CPU time, "
        "so these ratios are not side by side."
    )
    recorded = [Result(run.clusters, run.f1, run.seconds) for run in runs]
    print_pairs("OpenSubspace", list(map(Pair, runs, results, recorded)))


def large_row(name, folder):
    answer = folder / "answer"
    whole = run_python("-c", LARGE.format(model=LARGE_MODELS[name]), answer)
    seconds, quality = map(float, answer.read_text().split())
    memory = f"{whole.peak_megabytes:.0f} MB"
    return f"`{LARGE_MODELS[name]}`", f"{quality:.2f}", duration(seconds), memory


def main():
    runs = recorded_runs(reference_folder() / "subspace/expected/runs.csv")
    os.environ.update(ONE_THREAD)
    with threadpool_limits(1):
        results = list(map(measure, runs))
    print(METHOD)
    with tempfile.TemporaryDirectory() as folder:
        print_elki(runs, results, Path(folder))
        print_recorded(runs, results)
        print("\n100,000 generated objects in 50 dimensions")
        print_markdown(
            ["algorithm", "1 − CE", "time", "peak memory of the process"],
            (large_row(name, Path(folder)) for name in LARGE_MODELS),
        )


if __name__ == "__main__":
    main()
