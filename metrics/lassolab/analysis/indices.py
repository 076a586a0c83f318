"""Each validity index at each k, for one set."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.algorithms.selection import ALGORITHMS, INDICES, PAPER_INDICES, KSweep
from lassolab.core import InputError, Progress, silent
from lassolab.core.parameters import check_parameter, one_of

ALGORITHM_TITLES = {"kmeans": "k-means", "average": "average linkage"}
INDEX_TITLES = {
    "davies_bouldin": "Davies-Bouldin",
    "dunn": "Dunn",
    "silhouette": "Silhouette",
    "gap": "Gap",
    "perceptual": "Perceptual",
}

_COLUMNS = "algorithm", "index", "k", "value", "chosen", "error", "reason"


def index_sweep(
    X: ArrayLike,
    *,
    algorithms: str | Sequence[str] = ALGORITHMS,
    indices: str | Sequence[str] = PAPER_INDICES,
    k_max: int = 12,
    n_references: int = 20,
    random_state: int | None = 0,
    scatter: str = "rms",
    average: str = "clusters",
    reference: str = "box",
    progress: Progress = silent,
) -> pd.DataFrame:
    """Cluster the points at every k, and let each index choose among the results.

    Parameters
    ----------
    X : array of shape (n, d)
    algorithms
        "kmeans" (the best of ten restarts) and "average" (linkage).
    indices
        "davies_bouldin", "dunn", "silhouette", "gap" and, for two columns, "perceptual".
    k_max : int
        k runs up to this: from 1 for "gap" and "perceptual", and from 2 for the others.
    n_references, reference
        As in `lassolab.metrics.gap_statistic`.
    scatter, average
        As in `lassolab.metrics.davies_bouldin` and `lassolab.metrics.silhouette_width`.

    Returns
    -------
    DataFrame
        ``algorithm, index, k, value, chosen``, the gap statistic's ``error``, and the ``reason``
        why a value is NaN. Of equally good k, the smallest is chosen.
    """
    names = check_names(algorithms, indices)
    sweep = KSweep(
        X, k_max=k_max, n_references=n_references, random_state=random_state, scatter=scatter,
        average=average, reference=reference, progress=progress,
    )  # fmt: skip
    return curve_frame(curve_rows(sweep, *names))


def check_names(
    algorithms: str | Iterable[str], indices: str | Iterable[str]
) -> tuple[list[str], list[str]]:
    """List the algorithms and the indices that were asked for, each once."""

    def check(what: str, given: str | Iterable[str], known: Sequence[str]) -> list[str]:
        names = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if not names:
            raise InputError(f"Name at least one {what}: {', '.join(known)}.")
        for name in names:
            check_parameter(f"An {what}", name, one_of(*known))
        return list(dict.fromkeys(map(str, names)))

    return check("algorithm", algorithms, ALGORITHMS), check("index", indices, INDICES)


def curve_rows(
    sweep: KSweep, algorithms: Sequence[str], indices: Sequence[str]
) -> list[tuple[Any, ...]]:
    """Do a sweep's work, and give the rows of `index_sweep`."""
    if {"dunn", "silhouette"} & set(indices):
        sweep.share_pass(algorithms)
    return [
        (algorithm, index, k, value, k == curve.choice.k, curve.errors.get(k, math.nan), reason)
        for algorithm in algorithms
        for index in indices
        for curve in [sweep.curve(algorithm, index)]
        for k, (value, reason) in curve.values.items()
    ]


def curve_frame(rows: Iterable[tuple[Any, ...]], *leading: str) -> pd.DataFrame:
    """Name the columns of `curve_rows`, after any that were put before them."""
    return pd.DataFrame(list(rows), columns=[*leading, *_COLUMNS])
