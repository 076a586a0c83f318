"""Files of points as they would look in a study, before they are added."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lassolab.annotator.view import Scatter
from lassolab.core import InputError, PointSet, Progress, silent, track


@dataclass(frozen=True, eq=False)
class Preview:
    """A file's set, or else the ``error`` that stands in its way.

    Attributes
    ----------
    columns, chosen
        All that could be coordinates, and the two that are.
    """

    path: Path
    columns: Sequence[str] = ()
    chosen: Sequence[str] = ()
    point_set: PointSet | None = None
    scatter: Scatter | None = None
    error: str = ""


def preview_files(
    paths: Sequence[Path], chosen: Sequence[str] = (), *, progress: Progress = silent
) -> list[Preview]:
    """Read files as `lassolab add` does. Of more than two coordinates, the first two are shown."""
    return [_preview(path, chosen) for path in track(paths, "Reading sets", progress)]


def _preview(path: Path, chosen: Sequence[str]) -> Preview:
    from lassolab.datasets import numeric_columns
    from lassolab.study.sources import read_set

    columns: list[str] = []
    try:
        columns = numeric_columns(path)
        named = [name for axis in "xy" for name in columns if name.lower() == axis]
        obvious = not chosen and (len(named) == 2 or len(columns) <= 2)
        chosen = chosen or (named if len(named) == 2 else columns[:2])
        if len(set(chosen)) < len(chosen):
            raise InputError("Choose two different columns.")
        point_set = read_set(path, None if obvious else chosen)
    except InputError as error:
        return Preview(path, columns, chosen, error=str(error))
    return Preview(path, columns, chosen, point_set, Scatter(point_set.points))
