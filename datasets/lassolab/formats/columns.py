"""A table's columns, each an Arrow array of numbers or of text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lassolab.core import Floats, Indices
from lassolab.formats import cells
from lassolab.formats.cells import DecimalMark

_SAMPLE_SIZES = 20, 2000  # a few cells show that most text holds no number at all
_MISSING = pa.array(sorted(cells.MISSING))


def arrow_copy(content: bytes) -> pa.Buffer:
    """A thread of Arrow's that lets go of Python's own bytes while Python exits would abort it."""
    copy = pa.allocate_buffer(len(content))
    memoryview(copy).cast("B")[:] = content
    return copy


def may_hold(column: pa.ChunkedArray, characters: bytes) -> bool:
    """Whether any of these ASCII characters is in a column's text, or in rows cut off from it."""
    if not is_text(column):
        return False
    texts = (bytes(chunk.buffers()[-1] or b"") for chunk in column.chunks)
    return any(character in text for text in texts for character in characters)


def is_text(column: pa.ChunkedArray) -> bool:
    """Whether a column holds cells as they are spelt, and not numbers."""
    return bool(pa.types.is_string(column.type))


def trimmed(values: pa.ChunkedArray, *, escaped: bool = False) -> pa.ChunkedArray:
    """Cells as text, less the spaces round them and, if they are ``escaped``, the apostrophe."""
    if pa.types.is_floating(values.type):
        return pa.chunked_array([list(map(cells.spell, values.to_pylist()))], pa.string())
    if not is_text(values):
        return values.cast(pa.string()).fill_null("")
    if escaped and may_hold(values, b"'"):
        return pa.chunked_array([list(map(cells.unescape, values.to_numpy()))], pa.string())
    return pc.utf8_trim_whitespace(values)


def resembles_numbers(values: pa.ChunkedArray) -> bool:
    """Whether at least half of the filled cells are numbers, even spoilt ones."""
    filled = _without_missing(values).drop_null()
    for size in _SAMPLE_SIZES:
        sample = filled[:: len(filled) // size + 1].to_pylist()
        spelt = [cell for cell in map(str.strip, sample) if cell not in cells.MISSING]
        if not (n_numbers := sum(map(cells.resembles_number, spelt))):
            return False
    return 2 * n_numbers >= len(spelt)


def plain_numbers(values: pa.ChunkedArray, decimal: DecimalMark) -> Floats | None:
    """A column as numbers, or None if any cell needs a closer look. Missing ones are NaN."""
    if is_text(values):
        first = values[0].as_py().strip() if len(values) else ""
        if first not in cells.MISSING and not cells.is_number(first):
            return None  # Arrow would be slow to find out
        other_mark = b"." if decimal.mark == "," else b","
        if may_hold(values, other_mark if decimal.proven else b".,"):
            return None
        values = trimmed(values) if may_hold(values, b" ") else values
        values = pc.replace_substring(values, ",", ".") if decimal.mark == "," else values
        try:
            values = _without_missing(values).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    if values.null_count == len(values):
        return None
    return np.asarray(values.to_numpy(), np.float64)


def empty_rows(columns: Sequence[pa.ChunkedArray]) -> Indices:
    """The rows that hold nothing but spaces."""
    if any(not is_text(values) and not values.null_count for values in columns):
        return np.empty(0, np.int64)
    empty = np.ones(len(columns[0]), bool)
    for values in columns:
        is_empty = pc.equal(trimmed(values), "") if is_text(values) else values.is_null()
        empty &= is_empty.to_numpy()
        if not empty.any():
            break
    return np.flatnonzero(empty)


def _without_missing(values: pa.ChunkedArray) -> pa.ChunkedArray:
    missing = pc.is_in(values, _MISSING)
    return pc.if_else(missing, None, values) if pc.any(missing).as_py() else values
