"""Open whatever holds a row for each point, with the reader that its suffix calls for."""

import os
import re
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
from lassolab.formats.cells import is_number
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import file_format, opened, read_utf8, unknown_format
from lassolab.formats.frames import frame_table, read_h5ad, read_parquet, typed_table
from lassolab.formats.json_files import read_json
from lassolab.formats.options import ReadOptions, check_options
from lassolab.formats.table_layout import Layout
from lassolab.formats.tables import Table, read_table
from lassolab.formats.text_rows import TextRows

TableSource: TypeAlias = "PathLike | pd.DataFrame | ArrayLike"

# Text, but no table of points: its numbers would be misread.
_OTHER_TEXT = {".mtx", ".xml", ".html", ".yaml", ".yml", ".geojson", ".ply", ".obj", ".svg", ".pkl"}
_OTHER_TEXT |= {".pickle", ".rds", ".rda", ".rdata", ".pdf", ".ipynb", ".libsvm", ".true"}
_ORANGE_NUMBERS = {"c", "continuous", "t", "time"}
_ORANGE_ROLE = re.compile(rb"class|meta|ignore|weight|[cmiw]|.+=.*")
_PARTITION_HEAD = re.compile(rb"^\d+\s+-{3,}\s*\n(?=\s*\d+\s*$)", re.M)  # a count, a rule, a label
_LONGEST_HEADER = 2**20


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
        found = _READERS[suffix](source, reading.get("part"))
        found.table.drop_last(reading.get("footer") or 0)
        return found
    if reading.get("header") is None:
        with opened(source) as file:
            first_lines = [file.readline(_LONGEST_HEADER) for _ in range(5)]
        if _starts_like_orange(*first_lines[1:3]):
            return _read_orange(source, reading)
        if _PARTITION_HEAD.search(b"".join(first_lines)):
            return _read_partition(source)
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


def _starts_like_orange(kinds: bytes, roles: bytes) -> bool:
    words = re.split(r"[\t,]", kinds.decode("latin-1").strip())
    has_kinds = len(words) > 1 and _ORANGE_NUMBERS & set(words) and not any(map(is_number, words))
    has_roles = roles and all(map(_ORANGE_ROLE.fullmatch, re.findall(rb"[^\s,]+", roles)))
    return bool(has_kinds and has_roles)


def _read_orange(path: PathLike, reading: ReadOptions) -> DeclaredTable:
    """Below its names, Orange gives each column a type, and then a role such as class or meta."""
    table = read_table(path, max_rows=limits.MAX_POINTS, **reading | {"header": 1})
    assert table.text_rows is not None
    if table.n_positions < 2:
        raise InputError(f"{path} has no rows below Orange's three header rows.")
    kinds, marks = ([cell.strip() for cell in table.text_rows.row(n).cells] for n in (0, 1))
    roles = dict(enumerate(marks))
    table.drop(np.flatnonzero(table.positions < 2))
    measured = [place for place, kind in enumerate(kinds) if kind in _ORANGE_NUMBERS]
    numeric = [p for p in measured if all("=" in word for word in roles.get(p, "").split())]
    classes = [p for p, role in roles.items() if role in {"class", "c"} and p not in measured]
    return DeclaredTable(table, numeric, certain=True, class_place=min(classes, default=None))


def _read_partition(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Fränti's .pa files: a few lines about the partition, a rule, and a label on each line."""
    data = read_utf8(path)
    rule = re.search(rb"^-{3,}[^\S\n]*\n", data, re.M)
    start = rule.end() if rule else 0
    layout = Layout([""], data.count(b"\n", 0, start) + 1, " ", has_header=False)
    table = Table.of_text(TextRows(path, layout, data), limits.MAX_POINTS)
    stated = re.findall(rb"^\s*(\d+)\s*$", data[:start], re.M)
    if len(stated) > 1 and str(len(table)).encode() not in stated:
        raise InputError(
            f"{path} has {len(table)} labels, but its first lines give another number."
        )
    return DeclaredTable(table)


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
    ".pa": _read_partition,
}
