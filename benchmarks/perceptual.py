"""The perceptual clusterer's speed, and its results on sets that it was not fitted to.

python -m benchmarks.perceptual

benchmarks.perceptual_model has its cross-validated agreement with people.
"""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from lassolab import analysis, datasets
from lassolab.algorithms import Perceptual
from lassolab.analysis.fitting import STOCK
from lassolab.core import StudyData

METHODS = ("perceptual", *STOCK)
NAMES = ("perceptual", "k-means, silhouette", "average, silhouette", "HDBSCAN")
WHOLE_RUN = """
from sklearn.datasets import make_blobs
from lassolab.algorithms import Perceptual
Perceptual().fit(make_blobs({}, centers=6, random_state=0)[0])
"""


def silhouette_search(X):
    partitions = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, 13))
    return max(partitions, key=partial(silhouette_score, X))


def speed_rows():
    for n in (300, 3000, 100_000, 1_000_000):
        X = make_blobs(n, centers=6, random_state=0)[0]
        ours = best_seconds(partial(Perceptual().fit, X))
        peer = best_seconds(partial(silhouette_search, X), 3) if n <= 3000 else None
        versus = (duration(peer), f"{peer / ours:.1f}×") if peer else ("not run", "")
        run = run_python("-c", WHOLE_RUN.format(n))
        yield (
            f"{n:,}",
            duration(ours),
            *versus,
            duration(run.seconds),
            f"{run.peak_megabytes:.0f} MB",
        )


def designed_scores(sets, methods):
    data = StudyData("sets", {point_set.name: point_set for point_set in sets})
    return analysis.score(data, methods, against="designed").rows


def built_in_rows():
    methods = (*METHODS, "kmeans:k=perceptual", "average:k=perceptual")
    scores = designed_scores(map(datasets.load, datasets.NAMES), methods)
    for method, name in zip(methods, (*NAMES, *methods[len(NAMES) :]), strict=True):
        rows = scores[scores["method"] == method]
        missed = rows[rows["k_found"] != rows["k_person"]]
        shown = (f"{row.set} ({row.k_found} for {row.k_person})" for row in missed.itertuples())
        means = (f"{rows[measure].mean():.3f}" for measure in ("ari", "ce"))
        yield name, len(rows) - len(missed), *means, ", ".join(shown) * (method == "perceptual")


def outside_rows(folder):
    """ARI with each set's published labels, or its mean where there are several labelings."""
    arff = (datasets.read_points(path) for path in sorted(folder.glob("arff/*.arff")))
    tables = [
        analysis.score(datasets.read_clustbench(folder / "clustbench"), METHODS).rows,
        designed_scores((each for each in arff if each.points.shape[1] == 2), METHODS),
    ]
    aris = {
        name: rows.groupby("method")["ari"].mean()[list(METHODS)]
        for table in tables
        for name, rows in table.groupby("set")
    }
    for name, values in (aris | {"mean": np.mean(list(aris.values()), axis=0)}).items():
        yield name, *(f"{value:.2f}" for value in values)


def main():
    peer = "scikit-learn's k-means, silhouette over k = 2 to 12"
    print_markdown(["points", "Perceptual", peer, "speed-up", "new process", "peak"], speed_rows())
    print_markdown(["30 built-in sets", "designed k", "ARI", "CE", "missed"], built_in_rows())
    print_markdown(["outside set", *NAMES], outside_rows(reference_folder() / "data/formats"))


if __name__ == "__main__":
    main()
