"""The perceptual clusterer's speed, and its results on sets that it was not trained on.

python -m benchmarks.perceptual [--full]

benchmarks.perceptual_model has its cross-validated agreement with people.
"""

import sys
import tempfile
from functools import partial

import numpy as np
from genieclust import Genie
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from benchmarks.inputs import simulated_study
from benchmarks.perceptual_unseen import unseen_sets
from lassolab import analysis, datasets
from lassolab.algorithms import Perceptual, cluster
from lassolab.algorithms.perceptual import model_file
from lassolab.core import count_clusters

FULL = "--full" in sys.argv
WHOLE_RUN = """
from sklearn.datasets import make_blobs
from lassolab.algorithms import Perceptual
Perceptual().fit(make_blobs({}, centers=6, random_state=0)[0])
"""
METHODS = {
    "Perceptual": lambda X, k: Perceptual().fit_predict(X),
    "HDBSCAN": lambda X, k: cluster(X, "hdbscan").to_labels(),
    "told k: Perceptual": lambda X, k: Perceptual(n_clusters=k).fit_predict(X),
    "with assign_all": lambda X, k: Perceptual(n_clusters=k, assign_all=True).fit_predict(X),
    "Genie": lambda X, k: Genie(n_clusters=k).fit_predict(X) if k > 1 else np.zeros(len(X), int),
    "k-means": lambda X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
}


def silhouette_search(X):
    partitions = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, 13))
    sample = 5000 if len(X) > 5000 else None
    return max(partitions, key=partial(silhouette_score, X, sample_size=sample, random_state=0))


def speed_rows():
    Perceptual().fit(make_blobs(300, random_state=0)[0])  # loads the model and the kernels
    for n in (30, 100, 300, 1000, 3000, 100_000, 1_000_000):
        X = make_blobs(n, centers=6, random_state=0)[0]
        ours = best_seconds(partial(Perceptual().fit, X), 0.5)
        if n > 3000 and not FULL:
            yield f"{n:,}", duration(ours), "only with --full", ""
        else:
            peer = best_seconds(partial(silhouette_search, X), 0.5)
            yield f"{n:,}", duration(ours), duration(peer), f"{peer / ours:.1f}×"


def other_rows():
    X = make_blobs(3000, centers=6, random_state=0)[0]
    found, study = Perceptual().fit(X), simulated_study(10, 300, 10)
    calls = {
        "`n_clusters=6, assign_all=True`, 3,000 points": partial(METHODS["with assign_all"], X, 6),
        "`readings`, 3,000 points": found.readings,
        "`score_partition`, 3,000 points": partial(found.score_partition, found.labels_),
        "`analysis.fit`, 10 sets × 300 points × 10 people": partial(analysis.fit, study),
    }
    for name, call in calls.items():
        yield name, duration(best_seconds(call, 0.3)), ""
    with tempfile.TemporaryDirectory() as empty:
        runs = {
            "a new process, 300 points": run_python("-c", WHOLE_RUN.format(300)),
            "a new process, a million points": run_python("-c", WHOLE_RUN.format(10**6)),
            "the first process after installing, 300 points": run_python(
                "-c", WHOLE_RUN.format(300), NUMBA_CACHE_DIR=empty
            ),
        }
    for name, run in runs.items():
        yield name, duration(run.seconds), f"{run.peak_megabytes:.0f} MB"


def ari(designed, found):
    """The points that the labels call noise are left out, and each unassigned point is alone."""
    alone = np.where(found < 0, -1 - np.arange(len(found)), found)
    return adjusted_rand_score(designed[designed >= 0], alone[designed >= 0])


def aris(points, labelings):
    """Each method's mean over a set's labelings."""
    return [
        np.mean([ari(labels, method(points, count_clusters(labels))) for labels in labelings])
        for method in METHODS.values()
    ]


def published_sets(*folders):
    for folder in folders:
        if any(folder.glob("*.data.gz")):
            data = datasets.read_clustbench(folder)
            for name, answers in data.answers_by_set.items():
                yield name, data.sets[name].points, [answer.labels for answer in answers]
        for each in map(datasets.read_points, sorted(folder.glob("*.arff"))):
            if each.points.shape[1] == 2:
                yield each.name, each.points, [each.labels]


def print_results(title, sets):
    rows, table = [], []
    for name, points, labelings in sets:
        table.append(aris(points, labelings))
        counts = count_clusters(labelings[0]), Perceptual().fit(points).n_clusters_
        rows.append((name, *counts, *(f"{value:.2f}" for value in table[-1])))
    hits = sum(designed == found for _, designed, found, *_ in rows)
    means = (f"{mean:.3f}" for mean in np.mean(table, axis=0))
    print_markdown([title, "k", "found", *METHODS], [*rows, ("mean", "", f"{hits} right", *means)])


def main():
    print("Six Gaussian blobs; the best of repeated warm calls. The peer tries k = 2 to 12, and")
    print("above 5,000 points takes its silhouettes from a sample of that size.")
    peer = "scikit-learn's k-means with a silhouette search"
    print_markdown(["points", "Perceptual", peer, "speed-up"], speed_rows())
    print(f"\nOther calls. The shipped model has {model_file.SHIPPED.stat().st_size // 1000} kB.")
    print_markdown(["call", "time", "peak memory"], other_rows())

    print(
        "\nARI with designed or published labels, whose noise is left out. Each point that a method"
    )
    print("leaves unassigned is a cluster of its own. The last four methods are told k.")
    built_in = map(datasets.load, datasets.NAMES)
    print_results("built-in set", ((each.name, each.points, [each.labels]) for each in built_in))
    if FULL:
        print_results("unseen set", unseen_sets())
    outside = reference_folder() / "data"
    print_results("hard shape", published_sets(outside / "shapes"))
    print_results(
        "other set", published_sets(outside / "formats/clustbench", outside / "formats/arff")
    )


if __name__ == "__main__":
    main()
