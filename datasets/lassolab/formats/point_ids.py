"""Points' own ids: check them, and join two files by them."""

import logging
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import Indices, InputError
from lassolab.formats.options import NO_COLUMN, UnclearFileError, listed
from lassolab.formats.tables import Table

_NO_ID = {"", "NA", "NaN", "nan", "<NA>"}
_EXAMPLES = 5


def check_ids(table: Table, place: int, rows: Indices, ids: NDArray[Any]) -> NDArray[Any] | None:
    """Return one set's ids, or None if it has none at all. Name any that are missing or repeated.

    One point may be called NA, as Namibia is.
    """
    spelt = ids.tolist()
    hashes = np.sort(np.fromiter(map(hash, spelt), np.int64, len(spelt)))  # faster than a set
    if len(spelt) > len(_NO_ID) and (hashes[1:] != hashes[:-1]).all() and hash("") not in hashes:
        return ids
    distinct = set(spelt)
    if distinct <= _NO_ID:
        return None
    if "" in distinct:
        missing = rows[ids == ""]
        others = f", and in {len(missing) - 1:,} more rows" if len(missing) > 1 else ""
        cause = table.error(missing.min(), f"the id in {table.title(place)} is missing{others}.")
    elif len(distinct) < len(ids):
        again = pd.Index(ids).duplicated()
        repeated = _examples(pd.unique(ids[again]))
        cause = table.error(rows[again][0], f"{table.title(place)} repeats the ids {repeated}.")
    else:
        return ids
    advice = "Mend the ids, or do without them."
    raise UnclearFileError(table.path, f"{cause} {advice}", "id_column", [NO_COLUMN])


def join_ids(own: NDArray[Any], wanted: NDArray[Any], source: object, other: object) -> Indices:
    """For each wanted id, its place among ``own``. Both sides must hold the same ids."""
    places: Indices = pd.Index(own, dtype=object).get_indexer(pd.Index(wanted, dtype=object))
    if (places < 0).any() and not (composed := pd.Index(_composed(own))).has_duplicates:
        places = composed.get_indexer(_composed(wanted))  # macOS spells accents another way
    if len(own) == len(wanted):
        if (places >= 0).all():
            return places
        if _go_by_position(own, wanted) or _go_by_position(wanted, own):
            if not (_count_rows(own) and _count_rows(wanted)):
                notice = "%s and %s share no ids, so their rows are paired in their order."
                logging.getLogger(__name__).warning(notice, source, other)
            return np.arange(len(own))
    faults = []
    if len(absent := wanted[places < 0]):
        faults.append(f"only {other} has {_examples(absent)}")
    if len(spare := np.delete(own, places[places >= 0])):
        faults.append(f"only {source} has {_examples(spare)}")
    cause = f"The ids of {source} and {other} do not match: {'; '.join(faults)}."
    if len(own) != len(wanted):
        raise InputError(cause)
    advice = "Without ids, the rows are paired in their order."
    raise UnclearFileError(source, f"{cause} {advice}", "id_column", [NO_COLUMN])


def _composed(ids: NDArray[Any]) -> list[str]:
    return [unicodedata.normalize("NFC", name) for name in ids.tolist()]


def _go_by_position(numbers: NDArray[Any], others: NDArray[Any]) -> bool:
    """Row numbers in order, as R and pandas write by default, say nothing about any other ids."""
    return _count_rows(numbers) and (_count_rows(others) or not str(others[0]).isdecimal())


def _count_rows(ids: NDArray[Any]) -> bool:
    start = int(ids[0] == "1")
    return all(name == str(number) for number, name in enumerate(ids.tolist(), start))


def _examples(ids: NDArray[Any]) -> str:
    return listed([f'"{name}"' for name in ids.tolist()], most=_EXAMPLES)
