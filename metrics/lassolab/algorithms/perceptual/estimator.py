"""The scikit-learn clusterer."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lassolab.algorithms.perceptual.fingerprint import is_among
from lassolab.algorithms.perceptual.hierarchy import Hierarchy
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.model_file import read_model, shipped_model
from lassolab.algorithms.perceptual.pair_probabilities import PairProbabilities, Reading
from lassolab.algorithms.perceptual.scene import MOST_DOTS
from lassolab.core import InputError, Points, check_labels, check_points, count_clusters
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, one_of, optional, whole
from lassolab.core.words import counted


class Perceptual(ClusterMixin, BaseEstimator):
    """Cluster 2-D points as people do, choosing the number of clusters itself.

    The result is deterministic, and does not depend on the points' origin, unit or order. Both
    columns are taken to be on one scale, as on a screen.

    Parameters
    ----------
    model : path, optional
        A file written by ``lassolab fit``. By default, the shipped model.
    n_clusters : int, optional
        Give exactly this many clusters.
    assign_all : bool
        Leave no point out, like a person who was told to put every point in a cluster.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters are numbered by their first points. −1 is a point that people would leave out.
    n_clusters_ : int
    ambiguity_ : float
        One less the ARI that is expected between two people: 0 if they agree fully, and 1 if they
        agree only by chance.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, _ = make_moons(400, noise=0.05, random_state=0)
    >>> Perceptual().fit(X).n_clusters_
    2
    >>> set(Perceptual(n_clusters=3, assign_all=True).fit_predict(X).tolist())
    {0, 1, 2}
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        n_clusters: int | None = None,
        assign_all: bool = False,
    ) -> None:
        self.model = model
        self.n_clusters = n_clusters
        self.assign_all = assign_all

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster points of the shape (n, 2). ``y`` is ignored."""
        model = self._checked_model()
        try:
            table = validate_data(
                self, X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=0
            )
        except ValueError as error:
            raise InputError(f"Points must be a table of numbers: {error}") from error
        points = _check_picture(check_points(table))
        hierarchy = Hierarchy.of(points, model.merge_for(points), leaves=self.n_clusters or 1)
        distinct = len(hierarchy.scene.dots)
        if self.n_clusters is not None and self.n_clusters > distinct:
            raise InputError(
                f"n_clusters = {self.n_clusters} is more than the "
                f"{counted(distinct, 'distinct point')}. Points that would coincide on a screen "
                "count as one."
            )
        self._probabilities = PairProbabilities(hierarchy, model)
        self.labels_ = self._probabilities.labels(self.n_clusters, self.assign_all)
        self.n_clusters_ = count_clusters(self.labels_)
        self.ambiguity_ = self._probabilities.ambiguity
        return self

    def score_partition(self, labels: ArrayLike) -> float:
        """Say how well any labeling of the fitted points suits what people are expected to see.

        The range is 0 to 1, and higher is better. An unassigned point (−1) is joined to none.
        """
        check_is_fitted(self)
        return self._probabilities.score(check_labels(labels, n=len(self.labels_)))

    def readings(self) -> list[Reading]:
        """List ways to see the fitted points: `labels_`, then the next most likely, of any k."""
        check_is_fitted(self)
        return self._probabilities.readings(self.labels_, self.assign_all)

    def was_fitted_to(self, X: ArrayLike) -> bool:
        """Whether the model learned from people's answers to this set, or to one it is a sample of.

        A score on such a set flatters the model. This needs no call of `fit`.
        """
        points = check_points(X)
        is_picture = points.shape[1] == 2 and len(points) > 0
        return is_picture and is_among(points, self._checked_model().fingerprints)

    def check_parameters(self) -> None:
        """Raise `InputError` if a parameter is not legal, or the model cannot be read."""
        self._checked_model()

    def _checked_model(self) -> Model:
        check_parameter("n_clusters", self.n_clusters, optional(whole(1, MOST_DOTS)))
        check_parameter("assign_all", self.assign_all, one_of(True, False))
        if self.model is None:
            return shipped_model()
        if not isinstance(self.model, str | os.PathLike):
            raise InputError(f"model must be the path of a model file, not {self.model!r}.")
        return read_model(self.model)


def _check_picture(points: Points) -> Points:
    if points.shape[1] != 2:
        raise InputError(
            f"Perceptual clusters a picture, so it needs 2 columns, not {points.shape[1]}. "
            "Choose two, or project the points to two dimensions first."
        )
    if len(points) == 0:
        raise InputError("There are no points to cluster.")
    return points
