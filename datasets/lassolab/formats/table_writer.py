"""Write tables as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from pydantic_core import to_json

from lassolab.core import Progress, silent, track
from lassolab.core.files import PathLike
from lassolab.formats.cells import escape
from lassolab.formats.file_bytes import check_suffix, file_format, write_bytes

_CELLS_AT_ONCE = 200_000
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')  # any separator that a reader might settle on


def write_table(frame: pd.DataFrame, path: PathLike, *, progress: Progress = silent) -> None:
    """Write a table without its index, as UTF-8 CSV, whole or not at all.

    Text that a spreadsheet would run, such as ``=1+1``, gets a leading apostrophe, which
    `read_table` removes. Floats keep every digit, and a missing value is an empty cell.
    A name that ends in ``.tsv`` gives tabs, and one that ends in ``.gz`` is gzipped.
    """
    check_suffix(path)
    separator = "\t" if file_format(path) == ".tsv" else ","
    header = separator.join(map(_cell, frame.columns)) + "\n"
    write_bytes(path, chain([header.encode()], format_rows(frame, separator, progress)))


def format_rows(
    frame: pd.DataFrame, separator: str, progress: Progress = silent
) -> Iterator[bytes]:
    """Yield a table's rows as lines of text, many at a time."""
    step = max(1, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    for start in track(range(0, len(frame), step), "Writing rows", progress):
        part = frame.iloc[start : start + step]
        columns = [_cells(column) for _, column in part.items()]
        if len(columns) == 1:  # or an empty cell would be an empty line
            columns = [[cell or '""' for cell in columns[0]]]
        yield ("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n").encode()


def _cells(column: pd.Series) -> list[str]:
    if column.dtype == np.float64:  # the same digits as `repr` gives, several times as fast
        listed = to_json(column.tolist(), inf_nan_mode="constants")[1:-1].decode()
        return listed.replace("NaN", "").replace("Infinity", "inf").split(",")
    if column.dtype == object:  # factorizing would take 1, 1.0 and True for one value
        column = column.map(str, na_action="ignore")
    codes, distinct = pd.factorize(column)
    spell = str if column.dtype.kind in "iuf" else _cell
    cells: list[str] = np.array([*map(spell, distinct.tolist()), ""], object)[codes].tolist()
    return cells


def _cell(value: object) -> str:
    text = escape(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
