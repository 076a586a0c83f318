"""Tables whose columns have types: a DataFrame, a Parquet file, and an embedding in .h5ad."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lassolab.core import InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.cells import spell
from lassolab.formats.columns import arrow_copy
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import check_length, check_size, check_width, opened, read_bytes
from lassolab.formats.options import choose_part
from lassolab.formats.tables import Table

OBS_ONLY = "obs"  # the part of an .h5ad file that has labels, and no embedding


def typed_table(source: PathLike, names: Sequence[str], columns: Iterable[Any]) -> Table:
    """A table of numpy's or pandas' arrays. Numbers stay numbers, and all else becomes text."""
    check_width(source, len(names))
    return Table(source, names, [_numbers_or_text(source, column) for column in columns])


def frame_table(source: PathLike, frame: pd.DataFrame) -> DeclaredTable:
    """A DataFrame's columns, after its index unless that only counts the rows."""
    index = frame.index
    counts = index.name is None and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts else [index.get_level_values(i) for i in range(index.nlevels)]
    columns = [*levels, *(column for _, column in frame.items())]
    table = typed_table(
        source, [spell(column.name) for column in columns], [c.array for c in columns]
    )
    nominal = {place: () for place, column in enumerate(columns) if column.dtype == "category"}
    return DeclaredTable(table, nominal=nominal, id_place=0 if len(levels) == 1 else None)


def read_parquet(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read a Parquet file, with the index that pandas saved in it."""
    from pyarrow import parquet

    source = pa.BufferReader(arrow_copy(read_bytes(path)))
    try:
        file = parquet.ParquetFile(source, page_checksum_verification=True)
        check_length(path, file.metadata.num_rows, limits.MAX_POINTS)
        check_size(path, 8 * file.metadata.num_rows * file.metadata.num_columns)
        frame = file.read(use_pandas_metadata=True).to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path} is damaged, or is not a Parquet file: {error}") from error
    return frame_table(path, frame)


def read_h5ad(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read one embedding of an AnnData file, with ``obs``. The expression matrix is not read."""
    try:
        import h5py
    except ImportError as error:
        advice = "Type: pip install h5py"
        raise InputError(f"Reading {path} needs h5py, the extra [h5ad]. {advice}") from error
    with opened(path) as source:
        try:
            with h5py.File(source) as file:
                return _embedding(path, file, part)
        except InputError:
            raise
        except (OSError, LookupError, TypeError, ValueError, AttributeError) as error:
            cause = "is damaged, or is not an .h5ad file of AnnData 0.8 or later"
            raise InputError(f"{path} {cause}: {error}") from error


def _embedding(path: PathLike, file: Any, part: str | None) -> DeclaredTable:
    obs, obsm = file["obs"], file.get("obsm", {})
    frame = pd.DataFrame()
    if part != OBS_ONLY:
        names = [name for name in obsm if getattr(obsm[name], "ndim", 0) == 2]
        name = choose_part(path, "embeddings", names, f"X_{part}" if f"X_{part}" in names else part)
        check_length(path, len(obsm[name]), limits.MAX_POINTS)
        check_size(path, 8 * obsm[name].size)
        frame = pd.DataFrame(obsm[name][()])
        frame.columns = [f"{name.removeprefix('X_')}{axis + 1}" for axis in frame.columns]
    width = frame.shape[1]
    for column in obs.attrs["column-order"]:
        frame.insert(frame.shape[1], column, _obs_column(path, obs[column]), allow_duplicates=True)
    frame.index = pd.Index(_obs_column(path, obs[obs.attrs["_index"]]))
    return replace(frame_table(path, frame), numeric=range(1, width + 1), certain=True)


def _obs_column(path: PathLike, stored: Any) -> Any:
    """One column, in any of the encodings of AnnData's specification."""
    if hasattr(stored, "shape"):
        check_length(path, len(stored), limits.MAX_POINTS)
        return stored.asstr()[()] if stored.dtype.kind in "OS" else stored[()]
    if "codes" in stored:
        codes, categories = (_obs_column(path, stored[key]) for key in ("codes", "categories"))
        return pd.Categorical.from_codes(codes, categories)
    values, missing = (_obs_column(path, stored[key]) for key in ("values", "mask"))
    return pd.Series(values).mask(missing).to_numpy()


def _numbers_or_text(source: PathLike, column: Any) -> Any:
    check_length(source, len(column), limits.MAX_POINTS)
    is_flags = isinstance(column, np.ndarray) and column.dtype.kind == "b"
    if column.dtype.kind == "f":
        return np.asarray(column, np.float64)
    if column.dtype.kind in "iu" or is_flags:
        missing = np.asarray(pd.isna(column))
        filled = column.fillna(0) if missing.any() else column
        wide = np.uint64 if column.dtype.kind == "u" else np.int64
        return pa.array(np.asarray(filled, wide), mask=missing)
    if column.dtype != "str" and pd.api.types.infer_dtype(column) != "string":
        column = pd.Series(column, dtype=object).map(spell, na_action="ignore").array
    return pa.array(pd.array(column, dtype="str")).cast(pa.string()).fill_null("")
