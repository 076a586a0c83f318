"""A table's column of clusters, and its column of point numbers."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lassolab.core import UNASSIGNED, Indices, InputError, Labels, PointSet
from lassolab.formats.cells import MISSING, is_error, is_quantity, spell, to_number
from lassolab.formats.options import UnclearFileError, Zero
from lassolab.formats.tables import Column, Table

Meaning: TypeAlias = float | str  # of a cell that names a cluster

_WELL = re.compile(r"\d+[eE]\d")  # of a plate; programs write 1e+05 or 1.0e5
_INVISIBLE = re.compile(r"[\0-\x08\xad\u200b-\u200f\u2060\ufeff]")
_TYPOGRAPHY = str.maketrans("\u2018’“”\u2010–—−", "''\"\"----")


class Classes(NamedTuple):
    labels: Labels
    names: tuple[str, ...]  # what the file calls each label


def read_classes(
    table: Table,
    column: Column,
    *,
    zero: Zero | None = "cluster",
    spelling: str | None = None,
    declared: Sequence[str] = (),
) -> Classes:
    """Number a column's clusters 0, 1, … Empty cells, NA and −1 are unassigned.

    Numbers come first, in their order, and then names in theirs (c2 before c10). If the classes
    are ``declared``, they keep that order. With ``zero=None``, a 0 of unclear meaning is refused.
    """
    text = table.text(column)
    spelt = text.categories.tolist()
    if declared:  # each is a class of its own, even NA, or 1.0 beside 1
        known: dict[str, Meaning] = dict.fromkeys(MISSING, UNASSIGNED)
        known |= {name: UNASSIGNED if name == "-1" else name for name in declared}
        bad, why = [cell not in known for cell in spelt], "which is not a declared class"
    else:
        names = joined_spellings(table, column, spelling, missing=MISSING)
        known = {cell: cell_meaning(name) for cell, name in zip(spelt, names, strict=True)}
        bad = [_is_no_cluster(known[cell]) for cell in spelt]
        why = "but a cluster is a whole number or a name, and an unassigned point is empty or -1"
    if any(bad):
        table.refuse(np.array(bad)[text.codes], column, why)
    if zero is None and 0 in known.values() and UNASSIGNED not in known.values():
        cause = "holds the label 0, which some programs use for a cluster and others for noise."
        raise UnclearFileError(table.path, f"{table.path} {cause}", "zero")
    unassigned = {UNASSIGNED, 0, "0"} if zero == "noise" else {UNASSIGNED}
    ordered = [known[name] for name in declared] or sorted(known.values(), key=_natural_order)
    number = {m: i for i, m in enumerate(m for m in dict.fromkeys(ordered) if m not in unassigned)}
    numbers = np.array([number.get(known[cell], UNASSIGNED) for cell in spelt], dtype=np.int32)
    return Classes(np.asarray(numbers.take(text.codes)), tuple(map(spell, number)))


def written_names(point_set: PointSet) -> list[str]:
    """What to write for each label: the classes' own names, or else numbers from 1."""
    count = 0 if point_set.labels is None else int(point_set.labels.max(initial=UNASSIGNED)) + 1
    own = [*point_set.class_names, *[""] * (count - len(point_set.class_names))]
    taken, names = set(own), []
    for number, name in enumerate(own, 1):
        spelt = name or str(number)
        while not name and spelt in taken:  # another class is called by this number
            spelt = f"cluster {spelt}"
        names.append(spelt)
    return names


def class_cells(point_set: PointSet) -> Any:
    """A set's labels as a table holds them: by name, unless a name would be misread."""
    assert point_set.labels is not None
    names = written_names(point_set)
    meanings = set(map(cell_meaning, names)) - {UNASSIGNED}
    misread = len(meanings) < len(names) or any(map(_is_no_cluster, meanings))
    if misread or names == [str(label + 1) for label in range(len(names))]:
        return cluster_cells(point_set.labels)
    return pd.Categorical.from_codes(point_set.labels, names)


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


def joined_spellings(
    table: Table, column: Column, spelling: str | None, missing: Collection[str] = ("",)
) -> list[str]:
    """The name for each of a column's different cells. Ask about those that look alike.

    With ``spelling="ignore"`` they take the first one's name, and with "keep" their own.
    """
    text = table.text(column)
    names = [unicodedata.normalize("NFC", cell) for cell in text.categories.tolist()]
    firsts: dict[str, str] = {}
    for code, name in enumerate([] if spelling == "keep" else names):
        first = name if name in missing else firsts.setdefault(_likeness(name), name)
        if cell_meaning(first) != cell_meaning(name) and spelling is None:
            why = f'and "{first}" above. They may be one name or two'
            cause = table.quote(int((text.codes == code).argmax()), column, why)
            raise UnclearFileError(table.path, cause, "spelling")
        names[code] = first
    return names


def cell_meaning(cell: str) -> Meaning:
    """A class as it is compared: 1 and 1.0 are one, but 007 is a name, as is the well 1E3."""
    if cell in MISSING:
        return float(UNASSIGNED)
    return to_number(cell) if is_quantity(cell) and not _WELL.match(cell) else cell


def _likeness(name: str) -> str:
    """A name less what a slip of typing or pasting adds: capitals, wide letters, a full stop."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(plain.translate(_TYPOGRAPHY).split()).rstrip(".,;:。") or name


def _is_no_cluster(meaning: Meaning) -> bool:
    if isinstance(meaning, str):
        return is_error(meaning)
    return meaning < UNASSIGNED or not meaning.is_integer()


def _natural_order(meaning: Meaning) -> tuple[bool, Meaning, list[str]]:
    if isinstance(meaning, float):
        return False, meaning, []
    return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), meaning), [meaning]
