"""The scikit-learn clusterer."""

import os
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lassolab.algorithms.perceptual.belief import Reading
from lassolab.algorithms.perceptual.features import Cues
from lassolab.algorithms.perceptual.fingerprint import is_among
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.model_file import read_model, shipped_model
from lassolab.core import InputError, Points, check_labels, check_points, count_clusters
from lassolab.core.files import PathLike


class Perceptual(ClusterMixin, BaseEstimator):
    """Cluster 2-D points as people do, choosing the number of clusters itself.

    The result is deterministic, and does not depend on the points' origin, unit or order. Both
    columns are taken to be on one scale, as on a screen.

    Parameters
    ----------
    model : path, optional
        A file written by ``lassolab fit``. By default, the shipped model.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters are numbered by their first points. −1 is a point that people would leave out.
    n_clusters_ : int
    ambiguity_ : float
        One less the ARI that is expected between two people: 0 if they agree fully, and 1 if they
        agree only by chance.
    """

    def __init__(self, model: PathLike | None = None) -> None:
        self.model = model

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster points of the shape (n, 2). ``y`` is ignored."""
        points = _check_picture(X)
        validate_data(self, X, skip_check_array=True)
        self._belief = self._model().believe(Cues.of(points))
        self.labels_ = self._belief.labels.copy()
        self.n_clusters_ = count_clusters(self.labels_)
        self.ambiguity_ = self._belief.ambiguity
        return self

    def score_partition(self, labels: ArrayLike) -> float:
        """Say how well any labeling of the fitted points suits what people are expected to see.

        The range is 0 to 1, and higher is better. An unassigned point (−1) is joined to none.
        """
        check_is_fitted(self)
        return self._belief.score(check_labels(labels, n=len(self.labels_)))

    def readings(self) -> list[Reading]:
        """List ways to see the fitted points: `labels_`, and then the next most likely."""
        check_is_fitted(self)
        return self._belief.readings()

    def was_fitted_to(self, X: ArrayLike) -> bool:
        """Whether the model learned from people's answers to this set, or to one it is a sample of.

        A score on such a set flatters the model. This needs no call of `fit`.
        """
        points = check_points(X)
        is_picture = points.shape[1] == 2 and len(points) > 0
        return is_picture and is_among(points, self._model().fingerprints)

    def check_parameters(self) -> None:
        """Raise `InputError` if the model cannot be read."""
        self._model()

    def _model(self) -> Model:
        if self.model is None:
            return shipped_model()
        if not isinstance(self.model, str | os.PathLike):
            raise InputError(f"model must be the path of a model file, not {self.model!r}.")
        return read_model(self.model)


def _check_picture(X: ArrayLike) -> Points:
    points = check_points(X)
    if points.shape[1] != 2:
        raise InputError(
            f"Perceptual clusters a picture, so it needs 2 columns, not {points.shape[1]}. "
            "Choose two, or project the points to two dimensions first."
        )
    if len(points) == 0:
        raise InputError("There are no points to cluster.")
    return points
