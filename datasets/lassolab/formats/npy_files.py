"""numpy's .npy files, of numbers only: nothing in them is ever unpickled."""

import io
import tokenize
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lassolab.core import InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import read_bytes, write_bytes


def read_npy(path: PathLike) -> NDArray[Any]:
    """Read an array of real numbers, with a row for each point."""
    source = io.BytesIO(read_bytes(path))
    try:
        array = np.lib.format.read_array(source, allow_pickle=False)
    except (ValueError, SyntaxError, MemoryError, OverflowError, tokenize.TokenError) as error:
        raise InputError(f"{path} is not a .npy array of numbers: {error}") from error
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise InputError(f"{path} must hold an array of numbers, not {array.dtype} {array.shape}.")
    if len(array) > limits.MAX_POINTS:
        raise InputError(f"{path} is too long: the limit is {limits.MAX_POINTS:,} rows.")
    return array


def write_npy(array: NDArray[Any], path: PathLike) -> None:
    """Write an array."""
    saved = io.BytesIO()
    np.save(saved, array, allow_pickle=False)
    write_bytes(path, [saved.getvalue()])
