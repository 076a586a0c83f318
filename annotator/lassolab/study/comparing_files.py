"""The whole job of ``lassolab compare``, as one call."""

import logging
from typing import Unpack

import pandas as pd

from lassolab import metrics
from lassolab.analysis.comparing import all_measures, why_undefined
from lassolab.core import Clustering, InputError, Labels, PointSet
from lassolab.core.files import PathLike
from lassolab.datasets import read_points, read_true
from lassolab.formats.file_bytes import file_format
from lassolab.formats.label_files import LabelFile, open_label_table, read_label_file
from lassolab.formats.options import NO_COLUMN, ReadOptions


def compare_files(
    hidden: PathLike,
    found: PathLike,
    data: PathLike | None = None,
    *,
    random_state: int = 0,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Compute every measure for two label files or ``.true`` files.

    Parameters
    ----------
    hidden, found
        The reference, and an algorithm's result. If both have ids, those join their rows.
    data
        The points. They give the numbers of objects and dimensions, and any class column is passed
        to `all_measures`.
    random_state
        For the measures that draw samples.
    **reading
        How to read the files: see `ReadOptions`. A column's name applies to those that have it.

    Returns
    -------
    DataFrame
        One row. ``distribution`` counts the found clusters with 1, 2, … dimensions, and ``reason``
        says why a value is undefined.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("a.csv").write_text("id,cluster\\np,1\\nq,1\\nr,2\\n")
    >>> _ = Path("b.csv").write_text("id,cluster\\nr,x\\np,y\\nq,y\\n")
    >>> compare_files("a.csv", "b.csv")["ari"].tolist()
    [1.0]
    """
    label_paths = [path for path in (hidden, found) if file_format(path) != ".true"]
    own = _options_by_file([*label_paths, *([] if data is None else [data])], reading)
    point_set = None if data is None else read_points(data, **own[data])
    n, d = (None, None) if point_set is None else point_set.points.shape
    files = {path: read_label_file(path, n, own[path]) for path in label_paths}
    labels = _joined(files, data, point_set, has_true=len(label_paths) < 2)
    sides = _read_sides([hidden, found], labels, n, d)
    classes = None if point_set is None else point_set.labels
    try:
        measures = all_measures(sides[0], sides[1], classes, random_state=random_state)
    except InputError as error:
        raise InputError(f"Cannot compare {hidden} with {found}: {error}") from error
    counts = metrics.cluster_distribution(sides[1]).tolist() if sides[1].n_dims else []
    notes = {"distribution": " ".join(map(str, counts)), "reason": why_undefined(measures)}
    return pd.DataFrame([measures | notes])


def _options_by_file(paths: list[PathLike], reading: ReadOptions) -> dict[PathLike, ReadOptions]:
    """A column's name applies to the files that have it. If none has, each says so."""
    own = {path: reading.copy() for path in paths}
    for option in ("id_column", "class_column", "set_column"):
        name = reading.get(option)
        if not isinstance(name, str) or name == NO_COLUMN:
            continue
        lacking = [p for p in own if name not in open_label_table(p, [name], reading).table]
        if len(lacking) < len(own):
            for path in lacking:
                own[path][option] = None
    return own


def _joined(
    files: dict[PathLike, LabelFile],
    data: PathLike | None,
    point_set: PointSet | None,
    *,
    has_true: bool,
) -> dict[PathLike, Labels]:
    """Put the labels in the order of the data's ids, or else of the first file's."""
    ids = {data: point_set.ids} if point_set else {}
    ids |= {path: file.ids for path, file in files.items()}
    with_ids = [path for path in ids if ids[path] is not None]
    first = with_ids[0] if with_ids else None
    all_have_ids = len(with_ids) == len(ids) and not has_true
    labels = {}
    for path, file in files.items():
        if path == first and (path == data or all_have_ids):
            labels[path] = file.labels
        else:
            labels[path] = file.joined_to(None if first in {None, path} else ids[first], first)
        if point_set and len(labels[path]) != len(point_set.points):
            counts = f"{len(labels[path])} labels, but there are {len(point_set.points)} points"
            raise InputError(f"{path} has {counts}.")
        if file.ids is None and first is not None:
            notice = "%s has no ids, so its rows are paired with those of %s in their order."
            logging.getLogger(__name__).warning(notice, path, first)
    return labels


def _read_sides(
    paths: list[PathLike], labels: dict[PathLike, Labels], n: int | None, d: int | None
) -> list[Clustering]:
    """Without the data, each file tells the other what it does not state itself."""
    sides = {path: Clustering.from_labels(each) for path, each in labels.items()}
    n = next((side.n_objects for side in sides.values()), n)
    true = {path: read_true(path, n_objects=n, n_dims=d) for path in paths if path not in sides}
    n = max((side.n_objects for side in true.values()), default=None)
    d = d or max((side.n_dims or 0 for side in true.values()), default=0) or None
    return [
        Clustering.from_arrays(side.offsets, side.members, side.subspaces, n or side.n_objects, d)
        for side in map((sides | true).__getitem__, paths)
    ]
