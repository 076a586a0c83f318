"""Open whatever holds a row for each point, with the reader that its suffix calls for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.core import InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.arff import read_arff
from lassolab.formats.array_files import array_table, read_mat, read_npy, read_npz
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import file_format, unknown_format
from lassolab.formats.frames import frame_table, read_h5ad, read_parquet, typed_table
from lassolab.formats.json_files import read_json
from lassolab.formats.options import ReadOptions, check_options
from lassolab.formats.preambles import read_if_preamble, read_partition
from lassolab.formats.tables import read_table

TableSource: TypeAlias = "PathLike | pd.DataFrame | ArrayLike"

# Text, but no table of points: its numbers would be misread.
_OTHER_TEXT = {".mtx", ".xml", ".html", ".yaml", ".yml", ".geojson", ".ply", ".obj", ".svg", ".pkl"}
_OTHER_TEXT |= {".pickle", ".rds", ".rda", ".rdata", ".pdf", ".ipynb", ".libsvm", ".true"}


def open_table(source: TableSource, likely: Sequence[str], reading: ReadOptions) -> DeclaredTable:
    """Read a file, a DataFrame or an array. ``likely`` names mark a text table's header."""
    check_options(reading)
    try:
        return _open(source, likely, reading)
    except UnicodeEncodeError as error:  # half a character, which JSON and Python allow
        name = source if isinstance(source, str | os.PathLike) else "The table"
        raise InputError(f"{name} holds text that is not Unicode: {error.object!a}.") from error


def _open(source: TableSource, likely: Sequence[str], reading: ReadOptions) -> DeclaredTable:
    if isinstance(source, pd.DataFrame | pd.Series):
        return frame_table("The DataFrame", pd.DataFrame(source))
    if not isinstance(source, str | os.PathLike):
        return _given_array(source)
    suffix = file_format(source)
    if suffix in _OTHER_TEXT and Path(source).is_file():
        raise unknown_format(source)
    if suffix in _READERS:
        declared = _READERS[suffix](source, reading.get("part"))
        declared.table.drop_last(reading.get("footer") or 0)
        return declared
    if reading.get("header") is None and (found := read_if_preamble(source, reading)):
        return found
    table = read_table(source, likely=likely, max_rows=limits.MAX_POINTS, comments=True, **reading)
    if suffix == ".data" and table.text_rows and table.text_rows.layout.separator == " ":
        return DeclaredTable(table, certain=True)  # clustbench keeps its labels in other files
    return DeclaredTable(table)


def _given_array(source: ArrayLike) -> DeclaredTable:
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise InputError(f"Points must be a table of numbers: {error}") from error
    if isinstance(source, np.ma.MaskedArray):
        array = np.where(source.mask, np.nan, array)
    if array.ndim != 2:
        return array_table("The array", array)
    return DeclaredTable(typed_table("The array", [""] * array.shape[1], array.T), certain=True)


_READERS: dict[str, Callable[[PathLike, str | None], DeclaredTable]] = {
    ".arff": read_arff,
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_mat,
    ".json": read_json,
    ".jsonl": read_json,
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".h5ad": read_h5ad,
    ".pa": read_partition,
}
