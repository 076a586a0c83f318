"""Write tables as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.datasets.cells import escape
from lassolab.datasets.file_bytes import file_format, write_bytes

_ROWS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')  # any separator that a reader might settle on


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table without its index, as UTF-8 CSV, whole or not at all.

    Text that a spreadsheet would run, such as ``=1+1``, gets a leading apostrophe, which
    `read_table` removes. Floats keep every digit, and a missing value is an empty cell.
    A name that ends in ``.tsv`` gives tabs, and one that ends in ``.gz`` is gzipped.
    """
    if file_format(path) in {".xlsx", ".xls", ".ods"}:
        raise InputError(f"Cannot write {path}: tables are written as CSV. End the name in .csv.")
    separator = "\t" if file_format(path) == ".tsv" else ","
    header = separator.join(map(_cell, frame.columns)) + "\n"
    write_bytes(path, chain([header.encode()], format_rows(frame, separator)))


def format_rows(frame: pd.DataFrame, separator: str) -> Iterator[bytes]:
    """Yield a table's rows as lines of text, many at a time."""
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        columns = [_cells(column) for _, column in part.items()]
        if len(columns) == 1:  # or an empty cell would be an empty line
            columns = [[cell or '""' for cell in columns[0]]]
        yield ("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n").encode()


def _cells(column: pd.Series) -> list[str]:
    if column.dtype == np.float64 and not column.hasnans:
        return list(map(repr, column.tolist()))
    if column.dtype == object:  # factorizing would take 1, 1.0 and True for one value
        column = column.map(str, na_action="ignore")
    codes, distinct = pd.factorize(column)
    spell = str if column.dtype.kind in "iuf" else _cell
    cells: list[str] = np.array([*map(spell, distinct.tolist()), ""], object)[codes].tolist()
    return cells


def _cell(value: object) -> str:
    text = escape(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
