"""Every measure of one found clustering against a hidden one, as one row."""

import math

import numpy as np
import pandas as pd

from lassolab import metrics
from lassolab.core import Cluster, Clustering, InputError, Labels
from lassolab.core.files import PathLike
from lassolab.datasets import read_labels, read_points, read_true
from lassolab.datasets.file_bytes import file_format
from lassolab.datasets.label_columns import Zero
from lassolab.metrics.comparison import ClusteringLike, Comparison

_NO_HIDDEN = "there is no hidden cluster"
_UNDEFINED = {
    "accuracy": "it needs ten objects and two classes",
    "entropy": "no cluster was found",
    "ari": "clusters overlap",
    "mean_dims": "no found cluster has known dimensions",
}


def all_measures(
    hidden: ClusteringLike,
    found: ClusteringLike,
    classes: Labels | None = None,
    *,
    with_accuracy: bool = True,
    random_state: int = 0,
) -> dict[str, float]:
    """Compute every measure. An undefined one is NaN.

    Parameters
    ----------
    classes
        A data file's class column. If given, F1, precision, recall, entropy and accuracy are
        measured against it, with noise as one more class, as in Müller et al. CE, RNIA and ARI
        always use ``hidden``.
    with_accuracy
        Accuracy trains ten decision trees, which takes far longer than the rest.
    """
    by_cluster = Comparison(hidden, found)
    found = by_cluster.found
    by_class = by_cluster if classes is None else Comparison(_as_classes(classes), found)
    measures = {"f1": by_class.f1, "precision": by_class.precision, "recall": by_class.recall}
    if with_accuracy:
        measures["accuracy"] = metrics.accuracy(by_class.hidden, found, random_state=random_state)
    return measures | {
        "entropy": by_class.entropy,
        "ce": by_cluster.clustering_error,
        "rnia": by_cluster.rnia,
        "ari": by_cluster.adjusted_rand,
        "coverage": metrics.coverage(found),
        "clusters": len(found),
        "mean_dims": metrics.mean_dimensionality(found),
    }


def why_undefined(measures: dict[str, float]) -> str:
    """Give the reason for each NaN that `all_measures` returned."""
    undefined = [name for name, value in measures.items() if math.isnan(value)]
    return "; ".join(f"{name}: {_UNDEFINED.get(name, _NO_HIDDEN)}" for name in undefined)


def compare_files(
    hidden: PathLike,
    found: PathLike,
    data: PathLike | None = None,
    *,
    zero: Zero | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Compute every measure for two label files or ``.true`` files.

    Parameters
    ----------
    data
        The points. They give the numbers of objects and dimensions, and any class column is passed
        to `all_measures`.

    Returns
    -------
    DataFrame
        One row. ``distribution`` counts the found clusters with 1, 2, … dimensions, and ``reason``
        says why a value is undefined.
    """
    point_set = None if data is None else read_points(data)
    n, d = (None, None) if point_set is None else point_set.points.shape
    sides = _read_sides([hidden, found], n, d, zero)
    classes = None if point_set is None else point_set.labels
    try:
        measures = all_measures(sides[0], sides[1], classes, random_state=random_state)
    except InputError as error:
        raise InputError(f"Cannot compare {hidden} with {found}: {error}") from error
    counts = metrics.cluster_distribution(sides[1]).tolist() if sides[1].n_dims else []
    notes = {"distribution": " ".join(map(str, counts)), "reason": why_undefined(measures)}
    return pd.DataFrame([measures | notes])


def _read_sides(
    paths: list[PathLike], n: int | None, d: int | None, zero: Zero | None
) -> list[Clustering]:
    """Without the data, each file tells the other what it does not state itself."""
    sides = {
        path: Clustering.from_labels(read_labels(path, n=n, zero=zero))
        for path in paths
        if file_format(path) != ".true"
    }
    n = next((side.n_objects for side in sides.values()), n)
    true = {path: read_true(path, n_objects=n, n_dims=d) for path in paths if path not in sides}
    n = max((side.n_objects for side in true.values()), default=None)
    d = d or max((side.n_dims or 0 for side in true.values()), default=0) or None
    return [
        Clustering.from_arrays(side.offsets, side.members, side.subspaces, n or side.n_objects, d)
        for side in map((sides | true).__getitem__, paths)
    ]


def _as_classes(classes: Labels) -> Clustering:
    """Classes in the order of their numbers, which breaks F1's ties, and then noise."""
    order = sorted(np.unique(classes).tolist(), key=lambda label: (label < 0, label))
    return Clustering([Cluster(np.flatnonzero(classes == label)) for label in order], len(classes))
