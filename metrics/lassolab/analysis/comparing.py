"""Every measure of one found clustering against a hidden one, as one row."""

import math

import numpy as np

from lassolab import metrics
from lassolab.core import Cluster, Clustering, Labels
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


def _as_classes(classes: Labels) -> Clustering:
    """Classes in the order of their numbers, which breaks F1's ties, and then noise."""
    order = sorted(np.unique(classes).tolist(), key=lambda label: (label < 0, label))
    return Clustering([Cluster(np.flatnonzero(classes == label)) for label in order], len(classes))
