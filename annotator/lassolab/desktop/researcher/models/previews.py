"""Files of points as they would look in a study, before they are added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lassolab.annotator.view import Scatter
from lassolab.core import Axes, InputError, PointSet, Progress, silent, track
from lassolab.formats.options import UnclearFileError

if TYPE_CHECKING:
    from lassolab.datasets.axes import AxesPreview


@dataclass(frozen=True, eq=False)
class Preview:
    """One set of a file, or else the ``question`` or the ``error`` that stands in its way.

    Attributes
    ----------
    reading
        The options with which it was read.
    columns, chosen
        All that could be coordinates, and the two that are.
    pictures, scatters
        The set under each choice of axes.
    """

    path: Path
    reading: Mapping[str, Any]
    columns: Sequence[str] = ()
    chosen: Sequence[str] = ()
    pictures: "AxesPreview | None" = None
    scatters: Mapping[Axes, Scatter] = field(default_factory=dict)
    question: UnclearFileError | None = None
    error: str = ""

    @property
    def title(self) -> str:
        part = self.reading.get("part")
        return self.path.name if part is None else f"{self.path.name}: {part}"

    def point_set(self, axes: Axes) -> PointSet:
        assert self.pictures is not None
        return self.pictures.each if axes == "each" else self.pictures.shared


def preview_files(
    paths: Sequence[Path], *, progress: Progress = silent, **reading: Any
) -> list[Preview]:
    """Read files as `lassolab add` does."""
    files = track(paths, "Reading sets", progress)
    return [preview for path in files for preview in _preview(path, reading)]


def _preview(path: Path, reading: dict[str, Any]) -> list[Preview]:
    from lassolab.datasets import numeric_columns
    from lassolab.datasets.axes import preview_axes
    from lassolab.study.new_sets import read_screen_sets

    columns: list[str] = []
    chosen: Sequence[str] = reading.get("columns", ())
    try:
        columns = numeric_columns(path, **{k: v for k, v in reading.items() if k != "columns"})
        sets = read_screen_sets(path, "shared", **reading)
        named = [name for axis in "xy" for name in columns if name.lower() == axis]
        chosen = chosen or (named if len(named) == 2 else columns)
        every = [preview_axes(point_set) for point_set in sets]
    except UnclearFileError as question:
        return [Preview(path, reading, columns, chosen, question=question)]
    except InputError as error:
        return [Preview(path, reading, columns, chosen, error=str(error))]
    return [
        Preview(
            path,
            reading if len(sets) == 1 else reading | {"part": pictures.shared.name},
            columns,
            chosen,
            pictures,
            {"shared": Scatter(pictures.shared.points), "each": Scatter(pictures.each.points)},
        )
        for pictures in every
    ]
