"""Read tables that have many rows for each key, in any order, with little memory."""

import tempfile
from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from lassolab.core import Indices, InputError, Mask
from lassolab.formats.label_columns import order_by_point
from lassolab.formats.tables import Table
from lassolab.storage.records import check_name
from lassolab.study.exchange import tidy_columns as tidy

Key: TypeAlias = tuple[Any, ...]


class SpillFile:
    """Bytes put aside by key, in a temporary file that has no name and so outlives no kill."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._size = 0
        self._parts: dict[Key, list[slice]] = {}

    def close(self) -> None:
        """Delete the file."""
        self._file.close()

    @property
    def keys(self) -> Collection[Key]:
        """In the order in which they first came."""
        return self._parts.keys()

    def append(self, key: Key, data: bytes) -> None:
        """Add to a key's bytes. All are to be added before any are read."""
        self._parts.setdefault(key, []).append(slice(self._size, self._size + len(data)))
        self._size += self._file.write(data)

    def read(self, key: Key) -> bytes:
        """A key's bytes, if it has any."""
        parts = []
        for part in self._parts.get(key, ()):
            self._file.seek(part.start)
            parts.append(self._file.read(part.stop - part.start))
        return b"".join(parts)


class PointValues:
    """Values for the points of each key, from the chunks of a table with a column ``point``.

    Parameters
    ----------
    key_columns
        Which say whose a row is.
    values
        The type of what is kept of each row.
    """

    def __init__(self, key_columns: Sequence[str], values: DTypeLike) -> None:
        self._key_columns = key_columns
        self._dtype = np.dtype([("point", np.int64), ("values", values)])
        self._spilled = SpillFile()
        self._last: tuple[Table, dict[Key, Indices]] | None = None  # a chunk, and its keys' rows

    def close(self) -> None:
        """Delete the temporary file."""
        self._spilled.close()

    @property
    def keys(self) -> Collection[Key]:
        """In the order of their first rows."""
        return self._spilled.keys

    def add(self, table: Table, values: NDArray[Any]) -> dict[Key, Indices]:
        """Put a chunk's values aside, and return each of its keys' rows."""
        groups = rows_by_key(table, self._key_columns)
        records = np.empty(len(table), self._dtype)
        records["point"], records["values"] = table.integers("point"), values
        for key, rows in groups.items():
            self._spilled.append(key, records.take(rows).tobytes())
        self._last = table, groups
        return groups

    def values(self, key: Key, n: int | None = None) -> NDArray[Any]:
        """A key's values by point. There must be one for each of ``n``, counted from 0 or 1."""
        records = np.frombuffer(self._spilled.read(key), self._dtype)
        points, n = records["point"], len(records) if n is None else n
        order = np.argsort(points, kind="stable")
        first = min(int(points[order[0]]), 1)
        if np.array_equal(points[order], np.arange(first, first + n)):
            return np.asarray(records["values"][order])
        assert self._last is not None
        table, groups = self._last
        if len(groups.get(key, ())) == len(records):  # its lines can be named
            order_by_point(table, groups[key], points, n, whose(key))
        raise InputError(
            f"{table.path}: {whose(key)} needs one row for each point from 0 to {n - 1:,}, "
            f"but its {len(records):,} rows miss or repeat some."
        )


def rows_by_key(table: Table, columns: Sequence[str]) -> dict[Key, Indices]:
    """Each key's rows, with the keys in the order of their first."""
    coded = [_coded(table, column) for column in columns]
    rows, starts = _group([codes for _, codes in coded])
    firsts, bounds = rows[starts], [*starts.tolist(), len(rows)]
    keys, order = _decode(coded, firsts), np.argsort(firsts).tolist()
    return {keys[group]: rows[bounds[group] : bounds[group + 1]] for group in order}


def whose(key: Key) -> str:
    """Name a set, or a trial, in a message."""
    name, *trial = key
    if not trial:
        return f'the set "{name}"'
    code, showing = trial
    return f'the set "{name}" (participant "{code}", showing {showing})'


def no_labeling(key: Key) -> str:
    """Why a row about a trial is refused."""
    name, code, showing = key
    return f'"{code}" has no labeling of the set "{name}" with showing {showing}.'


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
