"""The whole job of ``lassolab compare``, as one call."""

import pandas as pd

from lassolab import metrics
from lassolab.analysis.comparing import all_measures, why_undefined
from lassolab.core import Clustering, InputError
from lassolab.core.files import PathLike
from lassolab.datasets import read_labels, read_points, read_true
from lassolab.formats.file_bytes import file_format
from lassolab.formats.label_columns import Zero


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
