"""Files of arrays: .npy, .npz and MATLAB's .mat. Nothing in them is ever unpickled."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import check_size, read_bytes, write_bytes
from lassolab.formats.frames import frame_table, typed_table
from lassolab.formats.options import choose_part

_NUMPY_FAULTS = ValueError, SyntaxError, MemoryError, OverflowError, tokenize.TokenError


def read_npy(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read an array with a row for each point."""
    source = io.BytesIO(read_bytes(path))
    try:
        array = np.lib.format.read_array(source, allow_pickle=False)
    except _NUMPY_FAULTS as error:
        raise InputError(f"{path} is not a .npy array of numbers: {error}") from error
    return array_table(path, array)


def read_npz(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read numpy's archive of named arrays."""
    arrays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            for name in archive.namelist():
                with archive.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                arrays[name.removesuffix(".npy")] = array
    except InputError:
        raise
    except (*_NUMPY_FAULTS, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is not a .npz archive of numbers and text: {error}") from error
    if {"indptr", "format"} <= arrays.keys():
        raise InputError(f"{path} holds a sparse matrix. Save the points as a dense array.")
    return arrays_table(path, arrays, part)


def read_mat(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read MATLAB's variables, and the fields of its structs as NAME.FIELD."""
    from scipy.io import matlab

    source = io.BytesIO(read_bytes(path))
    try:
        shapes = [shape for _, shape, kind in matlab.whosmat(source) if kind != "sparse"]
        check_size(path, sum(8 * int(np.prod(shape, dtype=object)) for shape in shapes))
        variables = matlab.loadmat(source, simplify_cells=True, spmatrix=False)
    except NotImplementedError as error:
        raise InputError(f"{path} is a MATLAB 7.3 file. Save it again with -v7.") from error
    except InputError:
        raise
    except (matlab.MatReadError, ValueError, TypeError, LookupError, OSError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a .mat file: {error}.") from error
    arrays: dict[str, Any] = {}
    for name, value in variables.items():
        fields = value.items() if isinstance(value, dict) else ()
        arrays |= {f"{name}.{key}": field for key, field in fields} or {name: value}
    dense = {name: each for name, each in arrays.items() if isinstance(each, np.ndarray)}
    return arrays_table(path, {n: a for n, a in dense.items() if not n.startswith("__")}, part)


def array_table(source: PathLike, array: NDArray[Any]) -> DeclaredTable:
    """An array of shape (points, columns), a flat list, or an array of records."""
    if (
        array.dtype.names
        and array.ndim == 1
        and not any(array[n].ndim > 1 for n in array.dtype.names)
    ):
        return frame_table(source, pd.DataFrame(array))
    if array.dtype.kind not in "biufUSO" or array.ndim not in {1, 2}:
        raise InputError(
            f"{source} must hold numbers in the shape (points, columns), "
            f"not {array.dtype} {array.shape}."
        )
    columns = array.T if array.ndim == 2 else [array]
    if 1 < len(array) <= 3 and len(columns) >= 2 * len(array):
        raise InputError(
            f"{source} has {len(array)} rows and {len(columns):,} columns. If each column is a "
            "point, transpose it: each point needs a row."
        )
    return DeclaredTable(typed_table(source, [""] * len(columns), columns))


def arrays_table(
    source: PathLike, arrays: Mapping[str, NDArray[Any]], part: str | None
) -> DeclaredTable:
    """One matrix with the flat arrays of its length beside it, or flat arrays of one length."""
    flat = {name: a.ravel() for name, a in arrays.items() if a.ndim and a.size == max(a.shape)}
    matrices = [name for name, a in arrays.items() if a.ndim > 1 and name not in flat]
    if part in flat:
        return array_table(source, flat[part])
    if not matrices and part is None and len({len(array) for array in flat.values()}) == 1:
        return DeclaredTable(typed_table(source, list(flat), list(flat.values())))
    chosen = arrays[choose_part(source, "arrays", matrices or list(flat), part)]
    width = len(array_table(source, chosen).table.names)
    beside = {name: array for name, array in flat.items() if len(array) == len(chosen)}
    table = typed_table(source, [*[""] * width, *beside], [*chosen.T, *beside.values()])
    return DeclaredTable(table, range(width))


def write_npy(array: NDArray[Any], path: PathLike) -> None:
    """Write an array."""
    saved = io.BytesIO()
    np.save(saved, array, allow_pickle=False)
    write_bytes(path, [saved.getvalue()])
