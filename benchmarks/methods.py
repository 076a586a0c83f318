"""The newer indices against their peers, `tune` against a plain loop, and `score` on a large set.

``--full`` adds 10,000 points for the indices, how `score` grows, and what sampling changes.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import calinski_harabasz_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from lassolab import analysis, datasets
from lassolab.algorithms import cluster
from lassolab.algorithms.index_table import INDICES, PAPER_INDICES, RANKED_INDICES
from lassolab.algorithms.sampling import SAMPLE_SIZE
from lassolab.algorithms.selection import ALGORITHMS, KSweep
from lassolab.core import PointSet, StudyData
from lassolab.datasets.enlarge import enlarge
from lassolab.metrics import adjusted_rand, calinski_harabasz, dbcv, dunn_nn
from lassolab.study import Study

FULL = "--full" in sys.argv
EXACT_POINTS = 40_000  # about the most at which the exact answer is still bearable
REFERENCES = 3


def blobs(n, seed=0):
    return make_blobs(n, centers=7, random_state=seed)


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def index_rows():
    from genieclust.cluster_validity import dunnowa_index
    from hdbscan.validity import validity_index

    pairs = {
        "Calinski-Harabasz, scikit-learn": (calinski_harabasz, calinski_harabasz_score),
        "DBCV, hdbscan": (dbcv, validity_index),
        "DuNN, genieclust": (dunn_nn, dunnowa_index),
    }
    for name, functions in pairs.items():
        for n in (300, 3000, 10_000) if FULL else (300, 3000):
            X, labels = blobs(n)
            values = [function(X, labels) for function in functions]
            ours, theirs = (best_seconds(partial(each, X, labels), 0.3) for each in functions)
            times = duration(ours), duration(theirs), f"{theirs / ours:.1f}×"
            yield name, f"{n:,}", *times, f"{abs(values[0] - values[1]):.1g}"


def mixture(X, n_components=1):
    """Stands for a user's own algorithm."""
    return GaussianMixture(n_components, random_state=0).fit_predict(X)


def plain_loop(data, method, ks):
    """Each k's mean CE, as a user would write it. It leaves out the folds and the intervals."""
    errors = np.zeros(len(ks))
    for name, answers in data.answers_by_set.items():
        for at, k in enumerate(ks):
            found = method(data.sets[name].points, k)
            for answer in answers:
                table = contingency_matrix(answer.labels, found)[int(answer.labels.min() < 0) :]
                shared = table[linear_sum_assignment(table, maximize=True)].sum()
                errors[at] += 1 - shared / len(found)
    return ks[errors.argmin()]


def tune_rows(folder):
    Study.import_into(folder / "clams.db", reference_folder() / "data/people/clams")
    with Study(folder / "clams.db") as study:
        data = study.load()
    ks = range(1, 9)
    analysis.tune(analysis.example_study(), "kmeans", {"k": [2]})  # loads the kernels
    cases = [
        ("k-means", "kmeans", "k", lambda X, k: KMeans(k, n_init=10).fit_predict(X)),
        ("a user's function", mixture, "n_components", mixture),
    ]
    for name, method, key, plain in cases:
        ours, found = once(partial(analysis.tune, data, method, {key: ks}))
        theirs, k = once(partial(plain_loop, data, plain, ks))
        times = duration(ours), duration(theirs), f"{theirs / ours:.1f}×"
        yield name, len(ks), *times, f"{found.best_params[key]} and {k}"


def large_rows(folder):
    run_python("-m", "lassolab", "prepare")  # or the first row could include compiling
    for n in (50_000, 100_000, 200_000) if FULL else (200_000,):
        path = folder / f"{n}.db"
        Study.create(path, [PointSet("blobs", *blobs(n))]).close()
        run = run_python("-m", "lassolab", "score", path, "--against", "designed")
        yield f"{n:,}", duration(run.seconds), f"{run.peak_megabytes:.0f} MB"


def other_rows():
    for n in (300, 5000) if FULL else (300,):
        X, labels = blobs(n)
        data = StudyData("blobs", {"blobs": PointSet("blobs", X, labels)})
        jobs = {
            "`hdbscan`": partial(cluster, X, "hdbscan"),
            "`dbscan`": partial(cluster, X, "dbscan"),
            "ranking six indices": lambda data=data: (
                analysis.IndexExperiment(data, indices=RANKED_INDICES).ranking
            ),
            "a lambda, with its worker's start": partial(cluster, X, lambda X: X[:, 0] > 0),
        }
        for name, job in jobs.items():
            yield name, f"{n:,}", duration(once(job)[0])


def sampling_rows():
    sets = {name: enlarge(datasets.load(name), EXACT_POINTS).points for name in ("birds", "rings")}
    for name, X in (sets | {"seven blobs": blobs(EXACT_POINTS)[0]}).items():
        exact = KSweep(X, n_references=REFERENCES)
        sampled = KSweep(X, n_references=REFERENCES, sample_size=SAMPLE_SIZE)
        for sweep in exact, sampled:
            sweep.share_work(ALGORITHMS, [INDICES[name] for name in PAPER_INDICES])
        for algorithm in ALGORITHMS:
            cells = []
            for index in PAPER_INDICES:
                k, other = exact.choose(algorithm, index).k, sampled.choose(algorithm, index).k
                labelings = exact.partition(algorithm, k), sampled.partition(algorithm, other)
                cells.append(f"{k}, {other}; {adjusted_rand(*labelings):.2f}")
            yield name, algorithm, *cells


def main():
    print("One value for seven blobs, side by side; the fastest of several calls.")
    print_markdown(["index, peer", "points", "ours", "peer", "ratio", "difference"], index_rows())
    print("\nOne first call each, on seven blobs, so loading the kernels is included.")
    print_markdown(["job", "points", "time"], other_rows())
    with tempfile.TemporaryDirectory() as folder:
        print("\n`score` as a new process with its default methods, on one set of seven blobs.")
        print_markdown(["points", "time", "peak memory"], large_rows(Path(folder)))
        if FULL:
            print(
                f"\nAt {EXACT_POINTS:,} points, with {REFERENCES} reference sets: the exact k; the "
                f"k from a sample of {SAMPLE_SIZE:,}; and the two partitions' ARI."
            )
            print_markdown(["set", "algorithm", *PAPER_INDICES], sampling_rows())
        print(
            "\n`tune` on `clams`, workers' start included, against a loop over scikit-learn that "
            "finds only each k's mean CE. Both k-means make ten restarts."
        )
        columns = ["method", "settings", "`tune`", "loop", "ratio", "k chosen"]
        print_markdown(columns, tune_rows(Path(folder)))


if __name__ == "__main__":
    main()
