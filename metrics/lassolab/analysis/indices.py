"""Each validity index at each k, for one set."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.algorithms.index_table import INDICES, PAPER_INDICES, IndexLike
from lassolab.algorithms.own_indices import IndexWorkers
from lassolab.algorithms.selection import ALGORITHMS, KSweep
from lassolab.compute.workers.limits import Limits
from lassolab.core import InputError, Progress, silent
from lassolab.core.parameters import check_parameter, one_of
from lassolab.metrics.index import Index

ALGORITHM_TITLES = {"kmeans": "k-means", "average": "average linkage"}
INDEX_TITLES = {name: index.title for name, index in INDICES.items()}


class CurveRow(NamedTuple):
    """A row of `index_sweep`."""

    algorithm: str
    index: str  # type: ignore[assignment]  # the column's name hides a method of tuples
    k: int
    value: float
    chosen: bool
    error: float
    reason: str


def index_sweep(
    X: ArrayLike,
    *,
    algorithms: str | Sequence[str] = ALGORITHMS,
    indices: IndexLike | Sequence[IndexLike] = PAPER_INDICES,
    k_max: int = 12,
    n_references: int = 20,
    random_state: int | None = 0,
    scatter: str = "rms",
    average: str = "clusters",
    reference: str = "box",
    sample_size: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Cluster the points at every k, and let each index choose among the results.

    Parameters
    ----------
    X : array of shape (n, d)
    algorithms
        "kmeans" (the best of ten restarts) and "average" (linkage).
    indices
        "davies_bouldin", "dunn", "silhouette", "gap", "calinski_harabasz", "dbcv", "dunn_nn" and,
        for two columns, "perceptual". Or your own: a `lassolab.metrics.Index`, a function of the
        points and labels for which higher is better, or the import path of either.
    k_max : int
        k runs up to this: from 1 for "gap" and "perceptual", and from 2 for the others.
    n_references, reference
        As in `lassolab.metrics.gap_statistic`.
    scatter, average
        As in `lassolab.metrics.davies_bouldin` and `lassolab.metrics.silhouette_width`.
    sample_size : int, optional
        In a larger set, average linkage and the indices that look at all pairs use a sample.
    time_limit, memory_limit : float, optional
        Seconds and megabytes for an index of your own, as in `lassolab.algorithms.cluster`.
    random_state, progress
        The seed, and where to report progress.

    Returns
    -------
    DataFrame
        ``algorithm, index, k, value, chosen``, the gap statistic's ``error``, and the ``reason``
        why a value is NaN. Of equally good k, the smallest is chosen.

    Examples
    --------
    >>> from lassolab.analysis import index_sweep
    >>> from lassolab.datasets import load
    >>> curves = index_sweep(load("anvils").points, algorithms="average", indices=["dunn", "dbcv"])
    >>> curves.loc[curves["chosen"], ["index", "k"]].to_numpy().tolist()
    [['dunn', 2], ['dbcv', 2]]
    """
    sweep = KSweep(
        X, k_max=k_max, n_references=n_references, random_state=random_state, scatter=scatter,
        average=average, reference=reference, sample_size=sample_size, progress=progress,
    )  # fmt: skip
    workers = IndexWorkers(Limits(time_limit, memory_limit), random_state)
    with workers.working():
        records = check_indices(indices, workers)
        return pd.DataFrame(curve_rows(sweep, check_algorithms(algorithms), records))


def check_algorithms(algorithms: str | Iterable[str]) -> list[str]:
    """List the algorithms that were asked for, each once."""
    names = _listed("algorithm", algorithms, ALGORITHMS)
    for name in names:
        check_parameter("An algorithm", name, one_of(*ALGORITHMS))
    return list(dict.fromkeys(map(str, names)))


def check_indices(indices: IndexLike | Iterable[IndexLike], workers: IndexWorkers) -> list[Index]:
    """List the indices that were asked for, each once and under a name of its own."""
    records: dict[str, Index] = {}
    for given in _listed("index", indices, INDICES):
        index = first = workers.index(given)
        number = 1
        while records.get(index.name, index) is not index:
            number += 1
            index = replace(first, name=f"{first.name} ({number})", title="", short_title="")
        records[index.name] = index
    return list(records.values())


def _listed(what: str, given: Any, known: Iterable[str]) -> list[Any]:
    listed = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if not listed:
        raise InputError(f"Name at least one {what}: {', '.join(known)}.")
    return [each for at, each in enumerate(listed) if each not in listed[:at]]


def curve_rows(
    sweep: KSweep, algorithms: Sequence[str], indices: Sequence[Index]
) -> list[CurveRow]:
    """Do a sweep's work, and give the rows of `index_sweep`."""
    sweep.share_work(algorithms, indices)
    rows = []
    for algorithm, index in product(algorithms, indices):
        values, choice, errors = sweep.curve(algorithm, index)
        rows += [
            CurveRow(
                algorithm, index.name, k, value, k == choice.k, errors.get(k, math.nan), reason
            )
            for k, (value, reason) in values.items()
        ]
    return rows
