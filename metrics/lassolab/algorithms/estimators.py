"""Build the scikit-learn-style estimator that a SPEC names, and read its result."""

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

from lassolab.algorithms.spec import Spec
from lassolab.core import Clustering, InputError, Points, check_labels

SUBSPACE_CLASSES = (
    "Clique", "Doc", "Mineclus", "Schism", "Subclu", "Fires", "Inscy", "Proclus", "P3C", "Statpc",
)  # fmt: skip

ESTIMATORS = {
    "perceptual": "lassolab.algorithms.Perceptual",
    "hdbscan": "lassolab.algorithms.density.Hdbscan",
    "dbscan": "lassolab.algorithms.density.Dbscan",
    "gmm": "sklearn.mixture.GaussianMixture",
    **{name.lower(): f"lassolab.algorithms.{name}" for name in SUBSPACE_CLASSES},
}


def build_estimator(spec: Spec, random_state: int = 0) -> Any:
    """Make an unfitted estimator. One that takes ``random_state`` gets it, unless the SPEC does."""
    kind = _find_class(ESTIMATORS.get(spec.name.lower(), spec.name))
    accepted = inspect.signature(kind).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in accepted.values()):
        spec.refuse_other_than(accepted)
    seed = {"random_state": random_state} if "random_state" in accepted else {}
    try:
        estimator = kind(**(seed | spec.params))
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot make {spec.name}: {error}") from error
    if hasattr(estimator, "check_parameters"):
        estimator.check_parameters()
    return estimator


def fit_clustering(estimator: Any, points: Points) -> Clustering:
    """Fit to a copy of the points, and return the clusters. The label −1 is noise."""
    points = points.copy()
    if hasattr(estimator, "fit_predict"):
        labels = estimator.fit_predict(points)
    else:
        estimator.fit(points)
        labels = estimator.labels_ if hasattr(estimator, "labels_") else estimator.predict(points)
    clusters = getattr(estimator, "clusters_", None)
    if isinstance(clusters, Clustering):
        return clusters
    return Clustering.from_labels(check_labels(labels, n=len(points)))


def _find_class(path: str) -> type:
    module_name, _, class_name = path.rpartition(".")
    if not module_name:
        raise InputError(f"There is no algorithm {path!r}.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # so that a user's own module is found, as `python -m` would find it
    try:
        kind = getattr(importlib.import_module(module_name), class_name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"Cannot load {path}: {error}.") from error
    if not (inspect.isclass(kind) and (hasattr(kind, "fit") or hasattr(kind, "fit_predict"))):
        raise InputError(f"{path} is not a clusterer: a class with fit or fit_predict is needed.")
    return kind
