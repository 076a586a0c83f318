"""The public functions, once compiled, at three sizes. Growth is from the second to the third.

The subspace algorithms and the file formats have benchmarks of their own.
"""

from functools import partial

import numpy as np

from benchmarks.harness import best_seconds, duration, print_markdown
from benchmarks.inputs import simulated_study
from lassolab import algorithms, analysis, datasets, metrics
from lassolab.annotator import points_in_lasso

SIZES = 300, 3000, 30_000


def calls(n):
    data = simulated_study(1, n, 20)
    [point_set] = data.sets.values()
    X, people = point_set.points, [answer.labels for answer in data.answers]
    turn = np.linspace(0, 2 * np.pi, 200)
    lasso = 6 * np.c_[np.cos(turn), np.sin(turn)]
    scores = analysis.score(data, ["kmeans:k=3", "kmeans:k=4"])
    agreement = analysis.Agreement(data)

    paired = "f1", "entropy", "clustering_error", "rnia", "adjusted_rand", "accuracy"
    yield from ((name, partial(getattr(metrics, name), *people[:2])) for name in paired)
    yield "coverage", partial(metrics.coverage, people[0])
    for name in ("davies_bouldin", "dunn", "silhouette_width", "calinski_harabasz", "dbcv"):
        yield name, partial(getattr(metrics, name), X, people[0])
    yield "all_pairs", partial(metrics.all_pairs, people)
    yield "index_sweep", partial(analysis.index_sweep, X)
    yield "Perceptual", lambda: algorithms.Perceptual().fit(X)
    for spec in ("kmeans:k=5", "average:k=5", "gmm:k=5", "hdbscan"):
        yield f"cluster {spec}", partial(algorithms.cluster, X, spec)
    yield "Consensus", lambda: analysis.Consensus(people).labels
    yield "Agreement", lambda: analysis.Agreement(data).table()
    yield "describe_people", partial(analysis.describe_people, agreement)
    yield "compare_groups", partial(analysis.compare_groups, agreement)
    yield "score", partial(analysis.score, data, ["kmeans:k=3"])
    yield "rank", partial(analysis.rank, scores)
    yield "differences", partial(analysis.differences, scores)
    yield "points_in_lasso", partial(points_in_lasso, X, lasso)
    yield "enlarge", partial(datasets.enlarge, point_set, 2 * n)
    yield "add_outliers", partial(datasets.add_outliers, point_set, n // 10)
    yield "make_subspace_data", partial(datasets.make_subspace_data, n)


def row(at_each_size):
    names, works = zip(*at_each_size, strict=True)
    works[0]()
    seconds = [best_seconds(work, 0.2) for work in works]
    return f"`{names[0]}`", *map(duration, seconds), f"{seconds[-1] / seconds[-2]:.0f}×"


def main():
    print_markdown(
        ["function", *(f"{n:,} points" for n in SIZES), "growth"],
        map(row, zip(*map(calls, SIZES), strict=True)),
    )


if __name__ == "__main__":
    main()
