"""The whole job of ``lassolab cluster``, as one call."""

import numpy as np
import pandas as pd

from lassolab.algorithms import cluster
from lassolab.algorithms.estimators import SUBSPACE_CLASSES
from lassolab.algorithms.spec import parse_spec
from lassolab.core import UNASSIGNED, Clustering, InputError, Progress, count_clusters, silent
from lassolab.core.files import PathLike, refuse_overwriting
from lassolab.datasets import write_labels, write_true
from lassolab.datasets.enlarge import Source, find_set
from lassolab.formats.file_bytes import file_format
from lassolab.formats.label_columns import cluster_cells


def cluster_file(
    points: Source,
    algorithm: str,
    out: PathLike | None = None,
    *,
    random_state: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Cluster a file of points or a built-in set with a SPEC, and write ``out`` if it is given.

    Returns
    -------
    DataFrame
        ``point`` and ``cluster``, which counts from 1 and is empty if the point is unassigned.
        A point that is in several clusters has a row for each.
    """
    as_true = out is not None and file_format(out) == ".true"
    if out is not None:
        refuse_overwriting(points, out)
        if not as_true and parse_spec(algorithm).name.lower() in map(str.lower, SUBSPACE_CLASSES):
            raise InputError(
                f"Cannot write {out}: subspace clusters have dimensions and may overlap, which "
                "point,cluster cannot hold. End the name in .true."
            )
    source = find_set(points)
    designed_k = None if source.labels is None else count_clusters(source.labels) or None
    found = cluster(
        source.points,
        algorithm,
        designed_k=designed_k,
        random_state=random_state,
        progress=progress,
    )
    if out is not None and (as_true or found.subspaces is not None):
        n, d = source.points.shape
        write_true(Clustering.from_arrays(found.offsets, found.members, found.subspaces, n, d), out)
    elif out is not None:
        write_labels(found.to_labels(), out)
    left = np.flatnonzero(found.depth == 0)
    labels = np.repeat([*range(len(found)), UNASSIGNED], [*found.sizes, len(left)]).astype(np.int32)
    frame = pd.DataFrame(
        {"point": np.append(found.members, left), "cluster": cluster_cells(labels)}
    )
    return frame.sort_values("point", kind="stable", ignore_index=True)
