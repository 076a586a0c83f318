"""A table's column of clusters, and its column of point numbers."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from lassolab.core import UNASSIGNED, Indices, InputError, Labels
from lassolab.formats.cells import MISSING, is_error, is_number, to_number
from lassolab.formats.table_layout import CLASS_NAMES
from lassolab.formats.tables import Column, Table

Zero: TypeAlias = Literal["cluster", "noise"]  # what the label 0 means


class AmbiguousZeroError(InputError):
    """The bare list in ``source`` holds a 0, which may be a cluster or noise."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.source = source

    def __str__(self) -> str:
        return (
            f"{self.source} holds the label 0, which some programs use for a cluster and others "
            "for noise. Say which with --zero cluster or --zero noise "
            '(in Python, zero="cluster" or "noise").'
        )


def class_column(table: Table) -> int | None:
    """The place of the column named cluster, class or label, if there is one."""
    return next((table.place(name) for name in CLASS_NAMES if name in table), None)


def cluster_numbers(
    table: Table, column: Column, *, zero: Zero | None = "cluster", declared: Sequence[str] = ()
) -> Labels:
    """Number a column's clusters 0, 1, … Empty cells, NA and −1 are unassigned.

    Numbers come first, in their order, and then names in theirs (c2 before c10). If the classes
    are ``declared``, they keep that order. With ``zero=None``, a 0 of unclear meaning is refused.
    """
    text = table.text(column)
    spelt = text.categories.tolist()
    missing = MISSING.difference(declared) | {"?"}  # a declared class may be named NA
    meanings = [_meaning(cell, missing) for cell in spelt]
    if declared:
        known = {*declared, *MISSING}
        bad, why = [cell not in known for cell in spelt], "which is not a declared class"
    else:
        bad = list(map(_is_no_cluster, meanings))
        why = "but a cluster is a whole number or a name, and an unassigned point is empty or -1"
    table.refuse(np.array(bad, dtype=bool)[text.codes], column, why)
    if zero is None and 0 in meanings and UNASSIGNED not in meanings:
        raise AmbiguousZeroError(str(table.path))
    unassigned = {UNASSIGNED, 0} if zero == "noise" else {UNASSIGNED}
    listed = dict.fromkeys(_meaning(name, missing) for name in declared)
    ordered = listed or sorted(set(meanings), key=_natural_order)
    number = {meaning: i for i, meaning in enumerate(m for m in ordered if m not in unassigned)}
    numbers = np.array([number.get(meaning, UNASSIGNED) for meaning in meanings], dtype=np.int32)
    return np.asarray(numbers.take(text.codes))


def cluster_cells(labels: Labels) -> pd.arrays.IntegerArray:
    """Labels as they are written: clusters from 1, and an empty cell for unassigned."""
    return pd.arrays.IntegerArray(labels.astype(np.int64) + 1, labels == UNASSIGNED)


def order_by_point(table: Table, rows: Indices, points: Indices, n: int, whose: str) -> Indices:
    """Sort rows by their point numbers, which must be 0 to n − 1, or 1 to n, once each."""
    first = int(len(rows) == n and n > 0 and points.min() == 1 and points.max() == n)
    places = points - first
    if (places >= n).any():
        at = int((places >= n).argmax())
        cause = f"there is no point {points[at]}: {whose} has {n} points, counted from 0."
        raise table.error(rows[at], cause)
    ordered = np.full(n, len(table))
    np.minimum.at(ordered, places, rows)
    if (repeats := ordered[places] != rows).any():
        at = int(repeats.argmax())
        raise table.error(rows[at], f"point {points[at]} of {whose} is listed twice.")
    if len(rows) < n:
        raise InputError(
            f"{table.path} lists {len(rows)} of the {n} points of {whose}: point "
            f"{ordered.argmax()} has no row. Give an unassigned point a row with an empty cluster."
        )
    return ordered


def _meaning(cell: str, missing: frozenset[str]) -> float | str:
    """1 and 1.0 are one cluster, but 007 is a name."""
    if cell in missing:
        return float(UNASSIGNED)
    return to_number(cell) if is_number(cell) and not re.match(r"0\d|\d{16}", cell) else cell


def _is_no_cluster(meaning: float | str) -> bool:
    if isinstance(meaning, str):
        return is_error(meaning)
    return meaning < UNASSIGNED or not meaning.is_integer()


def _natural_order(meaning: float | str) -> tuple[bool, float | str, list[str]]:
    if isinstance(meaning, float):
        return False, meaning, []
    return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), meaning), [meaning]
