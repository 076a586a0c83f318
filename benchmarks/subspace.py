"""The ten subspace algorithms, beside OpenSubspace's recorded runs and beside ELKI.

Everything runs on one thread. Our time is the fastest of several fits after a first one, which
compiles or loads the kernels; a randomised algorithm shows its median run, by 1 − CE, of five
seeds. F1 is against the classes, noise included, and CE against the hidden clusters. OpenSubspace's
times were recorded on a like machine, as warmed-up CPU time.

ELKI (Debian's ``elki``) runs here and now, with the same parameters where it has them: its DOC
takes neither a number of clusters nor a limit on trials. Its time is the one it reports for the
algorithm alone, in a new JVM. A run that is stopped gives a lower bound, from which the JVM's
start-up is taken off. ELKI's variants differ from OpenSubspace's, so its clusters are not compared.
"""

import os
import re
import subprocess
import tempfile
import time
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
from lassolab.datasets import read_points, read_true

DATA = {"glass": "real/glass", "D10": "dimensions/D10", "D20": "dimensions/D20"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LASSOLAB_THREADS": "1"}

# Debian's launcher adds plotting libraries with a JAR index that Java 17 rejects. None is needed.
ELKI_JAR = Path("/usr/share/java/elki.jar")
ELKI = ["java", "-cp", ELKI_JAR, "de.lmu.ifi.dbs.elki.application.KDDCLIApplication"]
ELKI_TIMEOUT = 8
ELKI_OPTIONS = {
    "CLIQUE": "-clique.xsi {XI} -clique.tau {TAU}",
    "DOC": "-doc.alpha {a} -doc.beta {b} -doc.w {w} -doc.random-seed 0",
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


class Measured(NamedTuple):
    run: Recorded
    clusters: int
    f1: float
    one_minus_ce: float
    seconds: float

    @property
    def ratio(self):
        return self.run.seconds / self.seconds


class ElkiError(Exception):
    pass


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
    return Measured(run, int(scores["clusters"]), scores["f1"], 1 - scores["ce"], seconds)


def times(ratio):
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


def print_recorded(results):
    print("Against OpenSubspace, whose figures are in brackets")
    print_markdown(
        ["algorithm", "data", "clusters", "F1", "1 − CE", "lassolab", "OpenSubspace", "ratio"],
        (
            (
                ours.run.algorithm,
                ours.run.dataset,
                f"{ours.clusters:,} ({ours.run.clusters:,})",
                f"{ours.f1:.2f} ({ours.run.f1:.2f})",
                f"{ours.one_minus_ce:.2f} ({ours.run.one_minus_ce:.2f})",
                duration(ours.seconds),
                duration(ours.run.seconds),
                times(ours.ratio),
            )
            for ours in results
        ),
    )
    mean = geometric_mean(ours.ratio for ours in results)
    worst = min((ours for ours in results if ours.run.seconds >= 0.01), key=lambda r: r.ratio)
    print(
        f"\nThe geometric mean of all {len(results)} ratios is {times(mean)}. Of the runs that "
        f"take OpenSubspace 10 ms or more, the lowest is {times(worst.ratio)} "
        f"({worst.run.algorithm} on {worst.run.dataset})."
    )


def elki_seconds(points_file, algorithm, options=""):
    """The time that ELKI reports for the algorithm."""
    command = [*ELKI, "-dbc.in", points_file, "-time", "-algorithm", algorithm]
    command += options.split()
    command += ["-evaluator", "NoAutomaticEvaluation", "-resulthandler", "DiscardResultHandler"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=ELKI_TIMEOUT)
    output = done.stderr + done.stdout
    reported = re.search(rf"{re.escape(algorithm)}\.runtime: (\d+) ms", output)
    if not reported:
        raise ElkiError(output.strip().partition("\n")[0])
    return int(reported[1]) / 1000


def elki_row(ours, folder, start_up):
    run = ours.run
    ours_cells = run.algorithm, run.dataset, duration(ours.seconds)
    options = ELKI_OPTIONS[run.algorithm].format(**run.options)
    try:
        theirs = elki_seconds(folder / run.dataset, f"clustering.subspace.{run.algorithm}", options)
    except subprocess.TimeoutExpired:
        least = ELKI_TIMEOUT - start_up
        return *ours_cells, f"over {duration(least)}", f"over {times(least / ours.seconds)}"
    except ElkiError as error:
        return *ours_cells, f"failed: {error}", ""
    return *ours_cells, duration(theirs), times(theirs / ours.seconds)


def print_elki(results, folder):
    print("\nAgainst ELKI")
    if not ELKI_JAR.exists():
        print("\nNot measured: elki is not installed.")
        return
    for name in DATA:
        np.savetxt(folder / name, dataset(name)[0], fmt="%.10f")  # it misreads longer numbers
    start = time.perf_counter()
    try:
        elki_seconds(folder / "D20", "NullAlgorithm")
    except (ElkiError, subprocess.TimeoutExpired) as error:
        print(f"\nNot measured: ELKI does not start. {error}")
        return
    start_up = time.perf_counter() - start
    print_markdown(
        ["algorithm", "data", "lassolab", "ELKI", "ratio"],
        (
            elki_row(ours, folder, start_up)
            for ours in results
            if ours.run.algorithm in ELKI_OPTIONS
        ),
    )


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
    print_recorded(results)
    with tempfile.TemporaryDirectory() as folder:
        print_elki(results, Path(folder))
        print("\n100,000 generated objects in 50 dimensions")
        print_markdown(
            ["algorithm", "1 − CE", "time", "peak memory of the process"],
            (large_row(name, Path(folder)) for name in LARGE_MODELS),
        )


if __name__ == "__main__":
    main()
