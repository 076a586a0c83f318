"""What every subspace estimator has in common."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from lassolab.core import Clustering, InputError, Labels, Points, check_points
from lassolab.core.parameters import Rule, check_parameter

_LARGEST = 1e150  # and its inverse: beyond them, squared distances overflow or vanish


class SubspaceClusterer(ClusterMixin, BaseEstimator, ABC):
    """A scikit-learn-style estimator whose clusters each have their own dimensions.

    Attributes
    ----------
    clusters_ : Clustering
        The result, which may be empty.
    labels_ : ndarray of shape (n,)
        For each object the first cluster that holds it, or −1. Where clusters overlap, only
        ``clusters_`` has the whole result.
    """

    _rules: ClassVar[dict[str, Rule]] = {}  # the legal values of each parameter

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the clusters in the rows of ``X``. ``y`` is ignored."""
        self.check_parameters()
        try:
            X = validate_data(self, X, dtype=float, ensure_all_finite=False, ensure_min_samples=0)
        except ValueError as error:  # scikit-learn's wording, which its users' tools look for
            raise InputError(" ".join(str(error).split())) from error
        points = check_points(X)
        if len(points) == 0:
            raise InputError("There are no objects to cluster.")
        largest = max(points.max(), -points.min())
        if 0 < largest < 1 / _LARGEST:
            raise InputError(f"All values lie within ±{1 / _LARGEST:g}. Rescale them.")
        if largest > _LARGEST:
            column = np.abs(points).max(axis=0).argmax()
            raise InputError(f"Column {column} has a value beyond ±{_LARGEST:g}. Rescale it.")
        self.clusters_ = self._cluster(points)
        self.__dict__.pop("labels_", None)
        return self

    def check_parameters(self) -> None:
        """Refuse a parameter that is illegal whatever the data."""
        for name, rule in self._rules.items():
            check_parameter(f"{type(self).__name__}'s {name}", getattr(self, name), rule)

    @cached_property
    def labels_(self) -> Labels:
        return self.clusters_.to_labels()

    @abstractmethod
    def _cluster(self, points: Points) -> Clustering:
        """Cluster finite, C-ordered float64 points, which must not be changed."""
