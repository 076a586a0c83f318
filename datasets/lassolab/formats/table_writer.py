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
# Any separator that a reader might settle on, or the start of a comment.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[#%]')
# In cells that each follow a NUL: whatever may call for quotes or an apostrophe.
_NEEDS_CARE = re.compile(
    r"""[",;|\s'#%]|\0[+=@]|\0-(?![0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?:\0|$))"""
)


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
        columns = [
            column.tolist() if quoted and column.dtype.kind == "O" else _cells(column)
            for _, column in part.items()
        ]
        if len(columns) == 1:  # or an empty cell would be an empty line
            columns = [[cell or '""' for cell in columns[0]]]
        yield ("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n").encode()


def _cells(column: pd.Series) -> list[str]:
    if column.dtype == np.float64:  # the same digits as `repr` gives, several times as fast
        listed = to_json(column.tolist(), inf_nan_mode="constants")[1:-1].decode()
        return listed.replace("NaN", "").replace("Infinity", "inf").split(",")
    if column.dtype == object and pd.api.types.infer_dtype(column, skipna=False) == "string":
        texts: list[str] = column.tolist()
        if not _NEEDS_CARE.search("\0" + "\0".join(texts)):
            return texts
    if column.dtype == object:  # factorizing would take 1, 1.0 and True for one value
        column = column.map(str, na_action="ignore")
    codes, distinct = pd.factorize(column)
    spell = str if column.dtype.kind in "iuf" else _cell
    cells: list[str] = np.array([*map(spell, distinct.tolist()), ""], object)[codes].tolist()
    return cells


def _cell(value: object) -> str:
    text = escape(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
