"""The whole job of ``lassolab cluster``, as one call."""

from typing import Unpack

import numpy as np
import pandas as pd

from lassolab.algorithms import cluster
from lassolab.algorithms.estimators import SUBSPACE_CLASSES
from lassolab.algorithms.spec import parse_spec
from lassolab.core import UNASSIGNED, Clustering, InputError, Progress, count_clusters, silent
from lassolab.core.files import PathLike, refuse_overwriting
from lassolab.datasets import write_labels, write_true
from lassolab.datasets.finding import Source, find_set
from lassolab.formats.file_bytes import file_format
from lassolab.formats.label_columns import cluster_cells
from lassolab.formats.options import ReadOptions


def cluster_file(
    points: Source,
    algorithm: str,
    out: PathLike | None = None,
    *,
    random_state: int = 0,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: Progress = silent,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Cluster a file of points or a built-in set with a SPEC, and write ``out`` if it is given.

    Parameters
    ----------
    points
        A file, the name of a built-in set, a DataFrame or an array.
    algorithm
        A SPEC, such as ``"kmeans:k=3"``.
    out
        A .csv file, or a .true file for subspace clusters.
    random_state
        One seed gives one result.
    time_limit, memory_limit
        Seconds and megabytes for your own code, as in `lassolab.algorithms.cluster`.
    progress
        Is told how far the work is.
    **reading
        How to read the file: see `ReadOptions`.

    Returns
    -------
    DataFrame
        ``point`` and ``cluster``, which counts from 1 and is empty if the point is unassigned.
        A point that is in several clusters has a row for each. Points with ids get ``id`` too.

    Examples
    --------
    >>> cells = pd.DataFrame({"x": [0, 1, 9], "y": [0, 1, 9]}, index=["a", "b", "c"])
    >>> cluster_file(cells, "average:k=2")
       point  cluster id
    0      0        1  a
    1      1        1  b
    2      2        2  c
    """
    as_true = out is not None and file_format(out) == ".true"
    if out is not None:
        refuse_overwriting(points, out)
        if not as_true and parse_spec(algorithm).name.lower() in map(str.lower, SUBSPACE_CLASSES):
            raise InputError(
                f"Cannot write {out}: subspace clusters have dimensions and may overlap, which "
                "point,cluster cannot hold. End the name in .true."
            )
    source = find_set(points, **reading)
    designed_k = None if source.labels is None else count_clusters(source.labels) or None
    found = cluster(
        source.points,
        algorithm,
        designed_k=designed_k,
        random_state=random_state,
        time_limit=time_limit,
        memory_limit=memory_limit,
        progress=progress,
    )
    if out is not None and (as_true or found.subspaces is not None):
        n, d = source.points.shape
        write_true(Clustering.from_arrays(found.offsets, found.members, found.subspaces, n, d), out)
    elif out is not None:
        write_labels(found.to_labels(), out, source.ids)
    left = np.flatnonzero(found.depth == 0)
    labels = np.repeat([*range(len(found)), UNASSIGNED], [*found.sizes, len(left)]).astype(np.int32)
    frame = pd.DataFrame(
        {"point": np.append(found.members, left), "cluster": cluster_cells(labels)}
    )
    if source.ids is not None:
        frame["id"] = source.ids[frame["point"]]
    return frame.sort_values("point", kind="stable", ignore_index=True)
