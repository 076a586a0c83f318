"""Accuracy: how well membership of the found clusters predicts the hidden class."""

import math

import numpy as np
from scipy.sparse import csc_array
from sklearn.tree import DecisionTreeClassifier

from lassolab.compute.threads import thread_map
from lassolab.core import Clustering, Indices, InputError, Labels
from lassolab.core.parameters import SEED, check_parameter
from lassolab.metrics.comparison import ClusteringLike, as_clustering

_FOLDS = 10


def accuracy(hidden: ClusteringLike, found: ClusteringLike, *, random_state: int = 0) -> float:
    """Measure how well a decision tree tells the hidden class from the found clusters.

    The tree sees one 0/1 feature for each found cluster. It is scikit-learn's, with the entropy
    criterion and at least two objects a leaf, where the authors used a pruned C4.5 tree.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        An object's class is the first hidden cluster that holds it. Those in none are one more
        class.
    random_state : int
        Shuffles the folds.

    Returns
    -------
    float
        The share predicted rightly in stratified 10-fold cross-validation. Range [0, 1]; higher
        is better. NaN for fewer than 10 objects, or only one class.

    Examples
    --------
    >>> accuracy([0] * 10 + [1] * 10, [0] * 5 + [1] * 5 + [2] * 10)
    1.0
    """
    check_parameter("random_state", random_state, SEED)
    classes, clustering = as_clustering(hidden).to_labels(), as_clustering(found)
    if len(classes) != clustering.n_objects:
        raise InputError(f"There are {len(classes)} labels for {clustering.n_objects} objects.")
    if len(classes) < _FOLDS or classes.min() == classes.max():
        return math.nan
    features = _membership(clustering)
    by_object = features.tocsr()
    folds = _stratified_folds(classes, random_state)

    def count_right(fold: int) -> int:
        held_out = folds == fold
        tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, random_state=random_state
        )
        tree.fit(features, classes, sample_weight=~held_out, check_input=False)
        predicted = tree.predict(by_object[held_out], check_input=False)
        return int((predicted == classes[held_out]).sum())

    return sum(thread_map(count_right, range(_FOLDS))) / len(classes)


def _membership(clustering: Clustering) -> csc_array:
    """One column for each cluster, and an empty one so that there is always a feature."""
    offsets = np.append(clustering.offsets, clustering.offsets[-1]).astype(np.int32)
    ones = np.ones(len(clustering.members), dtype=np.float32)
    shape = clustering.n_objects, len(clustering) + 1
    return csc_array((ones, clustering.members.copy(), offsets), shape=shape)


def _stratified_folds(classes: Labels, random_state: int) -> Indices:
    """Deal the objects out class by class. scikit-learn's splitter refuses small classes."""
    shuffled = np.random.default_rng(random_state).permutation(len(classes))
    folds = np.empty(len(classes), dtype=np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % _FOLDS
    return folds
