"""Read tables that have many rows for each key, in any order, with little memory."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import Indices, InputError, Mask
from lassolab.formats.label_columns import order_by_point
from lassolab.formats.tables import Table
from lassolab.storage.records import check_name
from lassolab.study.exchange import tidy_columns as tidy

Key: TypeAlias = tuple[Any, ...]


class _Run(NamedTuple):
    """Rows of one key, from one chunk."""

    start: int  # among all rows that were put aside
    length: int
    counted: bool  # they are numbered 0, 1, 2, …


class GroupedRows:
    """Numbers from a table's chunks, put aside by key in a temporary file that has no name.

    Parameters
    ----------
    key_columns
        Which say whose a row is.
    counter
        The column that numbers a key's rows.
    values
        The type of what is kept of each row.
    """

    def __init__(self, key_columns: Sequence[str], counter: str, values: Any) -> None:
        self._key_columns, self._counter = key_columns, counter
        self._dtype = np.dtype([("number", np.int64), ("values", values)])
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._size = 0
        self._runs: dict[Key, list[_Run]] = defaultdict(list)
        self._last: tuple[Table, Indices] | None = None  # a chunk, and its rows in our order

    def close(self) -> None:
        """Delete the temporary file."""
        self._file.close()

    @property
    def keys(self) -> Collection[Key]:
        """In the order of their first rows."""
        return self._runs.keys()

    def add(self, table: Table, values: NDArray[Any]) -> list[tuple[Key, int]]:
        """Put a chunk's values aside, and return each of its keys with the first row."""
        coded = [_coded(table, column) for column in self._key_columns]
        rows, starts = _group([codes for _, codes in coded])
        kept = np.empty(len(rows), self._dtype)
        kept["number"], kept["values"] = table.integers(self._counter)[rows], values[rows]
        self._file.seek(0, 2)
        self._file.write(kept.data)
        lengths = np.diff(starts, append=len(rows))
        misplaced = kept["number"] != np.arange(len(rows)) - starts.repeat(lengths)
        counted = ~np.logical_or.reduceat(misplaced, starts) if len(rows) else misplaced
        runs = map(_Run, (self._size + starts).tolist(), lengths.tolist(), counted.tolist())
        found = sorted(zip(rows[starts].tolist(), _decode(coded, rows[starts]), runs, strict=True))
        for _, key, run in found:
            self._runs[key].append(run)
        self._size += len(rows)
        self._last = table, rows
        return [(key, row) for row, key, _ in found]

    def length(self, key: Key) -> int:
        """How many rows a key has."""
        return sum(run.length for run in self._runs.get(key, ()))

    def is_counted(self, key: Key) -> bool:
        """Whether a key's rows came together and in order, and so need no further check."""
        runs = self._runs[key]
        return len(runs) == 1 and runs[0].counted

    def values(self, key: Key, n: int, whose: str) -> NDArray[Any]:
        """A key's values by the numbers of their rows, which must count to ``n`` from 0 or 1."""
        runs = self._runs[key]
        parts = []
        for run in runs:
            self._file.seek(run.start * self._dtype.itemsize)
            parts.append(self._file.read(run.length * self._dtype.itemsize))
        kept = np.frombuffer(b"".join(parts), self._dtype)
        if self.is_counted(key) and len(kept) == n:
            return kept["values"]
        numbers = kept["number"]
        order = np.argsort(numbers, kind="stable")
        first = min(int(numbers[order[0]]), 1)
        if len(kept) == n and (numbers[order] == np.arange(first, first + n)).all():
            return np.asarray(kept["values"][order])
        assert self._last is not None
        table, rows = self._last
        if (start := runs[0].start - (self._size - len(rows))) >= 0:  # its lines can be named
            order_by_point(table, rows[start : start + len(kept)], numbers, n, whose)
        raise InputError(
            f"{table.path}: {whose} needs one row for each {self._counter} from 0 to {n - 1:,}, "
            f"but its {len(kept):,} rows miss or repeat some."
        )


def _coded(table: Table, column: str) -> tuple[list[Any] | None, Any]:
    """A key column as its different values, and each row's index among them; or as numbers."""
    if column in ("showing", "stroke"):
        return None, table.integers(column, minimum=1)
    spelt, codes = tidy.parsed(table, column, lambda cell: check_name(cell, f"The {column}"))
    same, names = pd.factorize(np.array(spelt, dtype=object))  # two spellings of an accent
    return names.tolist(), codes if len(names) == len(spelt) else same[codes]


def _decode(coded: list[tuple[list[Any] | None, Any]], rows: Indices) -> list[tuple[Any, ...]]:
    columns = [
        codes[rows].tolist() if names is None else [names[code] for code in codes[rows].tolist()]
        for names, codes in coded
    ]
    return list(zip(*columns, strict=True))


def row_keys(table: Table, columns: Sequence[str]) -> list[Key]:
    """Each row's key. Names are checked, and showings and strokes are numbers."""
    return _decode([_coded(table, column) for column in columns], np.arange(len(table)))


def unique_keys(table: Table, columns: Sequence[str]) -> list[Key]:
    """As `row_keys`, where no two rows may have the same."""
    keys = row_keys(table, columns)
    refuse_repeats(table, keys, ", ".join(columns))
    return keys


def refuse_repeats(table: Table, keys: Collection[object], what: str) -> None:
    """Raise `InputError` at the first row whose key has come before."""
    seen = set()
    for row, key in enumerate(keys):
        if key in seen:
            raise table.error(row, f"an earlier row has the same {what}.")
        seen.add(key)


def _group(columns: list[Any]) -> tuple[Indices, Indices]:
    """The rows by key, and where each key starts. Most files need no sorting."""
    rows, starts = np.arange(len(columns[0])), _run_starts(columns)
    if pd.DataFrame(np.stack([codes[starts] for codes in columns], axis=1)).duplicated().any():
        rows = np.lexsort(columns[::-1])
        starts = _run_starts([codes[rows] for codes in columns])
    return rows, starts


def _run_starts(columns: list[Any]) -> Indices:
    changes: Mask = np.zeros(len(columns[0]), dtype=np.bool_)
    changes[:1] = True
    for codes in columns:
        changes[1:] |= codes[1:] != codes[:-1]
    return np.flatnonzero(changes)
