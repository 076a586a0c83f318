"""Write tables as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lassolab.core import Progress, silent, track
from lassolab.core.files import PathLike
from lassolab.formats.cells import escape
from lassolab.formats.file_bytes import check_suffix, file_format, write_bytes

_CELLS_AT_ONCE = 200_000
_LEAST_WITH_EXPONENT = 1e10  # as Arrow spells it
# Any separator that a reader might settle on, or the start of a comment.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[#%`]')
# Whatever may call for quotes or an apostrophe.
_NEEDS_CARE = r"""[",;|\t\r\n]|^[#%`'+=@\pZ\pC]|[\pZ\pC]$|^-"""
_NEGATIVE = r"^-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"


def write_table(
    frame: pd.DataFrame, path: PathLike, *, separator: str = ",", progress: Progress = silent
) -> None:
    """Write a table without its index, as UTF-8 CSV, whole or not at all.

    Text that a spreadsheet would run, such as ``=1+1``, gets a leading apostrophe, which
    `read_table` removes. Floats keep every digit, and a missing value is an empty cell.

    Parameters
    ----------
    frame
        The table.
    path
        A name that ends in ``.tsv`` gives tabs, and one that ends in ``.gz`` is gzipped.
    separator
        Between the cells of any other file.
    progress
        Is told of the rows written.

    Examples
    --------
    >>> from pathlib import Path
    >>> write_table(pd.DataFrame({"code": ["=1+1"], "ce": [0.25]}), "scores.csv")
    >>> print(Path("scores.csv").read_text(), end="")
    code,ce
    '=1+1,0.25
    """
    check_suffix(path)
    separator = "\t" if file_format(path) == ".tsv" else separator
    header = separator.join(map(_cell, frame.columns)) + "\n"
    write_bytes(path, chain([header.encode()], format_rows(frame, separator, progress)))


def format_rows(
    frame: pd.DataFrame, separator: str, progress: Progress = silent, *, quoted: bool = False
) -> Iterator[bytes]:
    """Yield a table's rows as lines, many at a time. ``quoted`` text is written as it stands."""
    step = max(1, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    for start in track(range(0, len(frame), step), "Writing rows", progress):
        part = frame.iloc[start : start + step]
        columns = [_cells(column, quoted=quoted) for _, column in part.items()]
        lines = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
        if len(columns) == 1:  # or an empty cell would be an empty line
            lines = pc.if_else(pc.equal(lines, ""), '""', lines)
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0]
        yield text.as_buffer().to_pybytes() + b"\n"


def _cells(column: pd.Series, *, quoted: bool) -> pa.StringArray:
    """A column as it is written. A missing value is null."""
    if column.dtype.kind in "iu":
        return _as_text(column)
    if column.dtype.kind == "f":
        values = np.asarray(column.astype("float64"))
        text = pa.array(values, from_pandas=True).cast(pa.string())
        if (is_large := np.abs(values) >= _LEAST_WITH_EXPONENT).any():  # as ids and times are
            text = pc.replace_with_mask(text, is_large, list(map(repr, values[is_large].tolist())))
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
    text = _as_text(column.astype("str"))
    if quoted:
        return text
    needs_care = pc.match_substring_regex(text, _NEEDS_CARE).fill_null(False)
    if not needs_care.true_count:
        return text
    needs_care = pc.and_not_kleene(needs_care, pc.match_substring_regex(text, _NEGATIVE))
    coded = text.filter(needs_care).dictionary_encode()
    safe = pa.array(map(_cell, coded.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(text, needs_care, safe.take(coded.indices))


def _as_text(column: pd.Series) -> pa.StringArray:
    text = pa.array(column).cast(pa.string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _cell(value: object) -> str:
    text = escape(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
