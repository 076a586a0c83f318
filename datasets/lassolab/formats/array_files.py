"""Files of arrays: .npy, .npz and MATLAB's .mat. Nothing in them is ever unpickled."""

import io
import pickle
import subprocess
import sys
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import InputError, limits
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
    script = Path(__file__).with_name("mat_child.py")
    child = subprocess.run(
        [sys.executable, "-P", script, str(limits.MAX_FILE_BYTES)],
        input=read_bytes(path),
        capture_output=True,
        check=False,
    )
    if child.returncode == 1 and child.stderr:  # Python's own fault, and not the file's
        cause = child.stderr.decode(errors="replace").splitlines()[-1]
        raise InputError(f"Cannot read {path}: {cause}")
    if child.returncode:
        raise InputError(f"{path} is damaged, or is not a .mat file: it crashed SciPy's reader.")
    answer = pickle.loads(child.stdout)  # which the script wrote, and the file did not
    if isinstance(answer, str):
        raise InputError(f"{path} {answer}.")
    return arrays_table(path, answer, part)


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
