"""Every measure of one found clustering against a hidden one, as one row."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lassolab.core import Answer, Cluster, Clustering, Labels
from lassolab.metrics.comparison import ClusteringLike, Comparison
from lassolab.metrics.measure_table import MEASURES

if TYPE_CHECKING:
    import pandas as pd


def all_measures(
    hidden: ClusteringLike,
    found: ClusteringLike,
    classes: Labels | None = None,
    *,
    names: Iterable[str] = MEASURES,
    with_accuracy: bool = True,
    random_state: int = 0,
) -> dict[str, float]:
    """Compute every measure. An undefined one is NaN.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        The reference, and the result to judge.
    classes
        A data file's class column. If given, F1, precision, recall, entropy and accuracy are
        measured against it, with noise as one more class, as in Müller et al. CE, RNIA and ARI
        always use ``hidden``.
    names
        Only these of `lassolab.metrics.MEASURES`.
    with_accuracy
        Accuracy trains ten decision trees, which takes far longer than the rest.
    random_state
        Shuffles the folds of accuracy.

    Examples
    --------
    >>> from lassolab.analysis import all_measures
    >>> all_measures([0, 0, 1, 1], [0, 0, 0, -1], names=["ce", "coverage"])
    {'ce': 0.5, 'coverage': 0.75}
    """
    by_cluster = by_class = Comparison(hidden, found, random_state=random_state)
    if classes is not None:
        by_class = Comparison(_as_classes(classes), by_cluster.found, random_state=random_state)
    return {
        name: MEASURES[name].value(by_class if MEASURES[name].by_class else by_cluster)
        for name in names
        if with_accuracy or name != "accuracy"
    }


def by_person(answers: Sequence[Answer], found: Sequence[Clustering], name: str) -> "pd.DataFrame":
    """One measure, in a row for each clustering and a column for each person.

    A person's showings of the set count as one value. Equal clusterings are measured once.
    """
    import pandas as pd

    hidden, measure = [Clustering.from_labels(answer.labels) for answer in answers], MEASURES[name]
    known: dict[Hashable, list[float]] = {}
    rows = []
    for each in found:
        key = content_key(each)
        if key not in known:
            known[key] = [measure.value(Comparison(theirs, each)) for theirs in hidden]
        rows.append(known[key])
    people = [answer.participant for answer in answers]
    return pd.DataFrame(np.reshape(rows, (-1, len(people))).T).groupby(np.array(people)).mean().T


def content_key(found: Clustering) -> Hashable:
    """A key that equal clusterings in the whole space share, so that they are measured once."""
    if found.subspaces is not None:
        return found
    return found.offsets.tobytes(), found.members.tobytes()


def why_undefined(measures: dict[str, float]) -> str:
    """Give the reason for each NaN that `all_measures` returned."""
    undefined = [name for name, value in measures.items() if math.isnan(value)]
    return "; ".join(f"{name}: {MEASURES[name].undefined}" for name in undefined)


def _as_classes(classes: Labels) -> Clustering:
    """Classes in the order of their numbers, which breaks F1's ties, and then noise."""
    order = sorted(np.unique(classes).tolist(), key=lambda label: (label < 0, label))
    return Clustering([Cluster(np.flatnonzero(classes == label)) for label in order], len(classes))
