"""Turn whatever names one set into that set."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack, cast

from lassolab.core import InputError, Points, PointSet, check_labels, check_points
from lassolab.core.files import PathLike
from lassolab.datasets.builtin import load
from lassolab.formats.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "PointSet | PathLike | Points | pd.DataFrame"


def find_set(source: Source, **reading: Unpack[ReadOptions]) -> PointSet:
    """The set that is meant by a built-in name, a path, a DataFrame, an array or a `PointSet`."""
    is_path = isinstance(source, str | os.PathLike)
    if isinstance(source, str | os.PathLike) and _is_bare_name(source):
        source = load(str(source))
    if isinstance(source, PointSet):
        if reading.get("columns"):
            raise InputError(f"The set {source.name} is no table, so it has no columns to choose.")
        found = source
    elif is_path or reading or hasattr(source, "columns"):
        from lassolab.formats.point_files import read_points

        found = read_points(source, **reading)
    else:
        found = PointSet("points", cast(Points, source))
    points = check_points(found.points)
    if len(points) == 0:
        raise InputError(f"The set {found.name} has no points.")
    labels = None if found.labels is None else check_labels(found.labels, n=len(points))
    return replace(found, points=points, labels=labels)


def _is_bare_name(source: PathLike) -> bool:
    return str(source) == Path(source).stem and not Path(source).is_file()
