"""Points' own ids: check them, and join two files by them. They stay in Arrow, which is quick."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lassolab.compute.threads import thread_map
from lassolab.core import Indices, InputError
from lassolab.formats.options import NO_COLUMN, UnclearFileError, listed
from lassolab.formats.tables import Table

Ids: TypeAlias = Any  # an array of text: pandas' or numpy's

_NO_ID = {"", "NA", "NaN", "nan", "<NA>"}
_EXAMPLES = 5
_HASHED_WORDS = 16  # of 8 bytes, in an id
_HASHED_AT_ONCE = 2**15
_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=_HASHED_WORDS, dtype=np.uint64) | 1


def check_ids(table: Table, place: int, rows: Indices, cells: pa.ChunkedArray) -> Ids | None:
    """Return one set's ids, or None if it has none at all. Name any that are missing or repeated.

    One point may be called NA, as Namibia is.
    """
    ids = pd.array(cells, dtype="str")
    if len(ids) > _HASHED_AT_ONCE and _surely_filled_and_distinct(cells):
        return ids
    distinct = set(cells.to_numpy())
    if distinct <= _NO_ID:
        return None
    if "" in distinct:
        missing = rows[ids == ""]
        others = f", and in {len(missing) - 1:,} more rows" if len(missing) > 1 else ""
        cause = table.error(missing.min(), f"the id in {table.title(place)} is missing{others}.")
    elif len(distinct) < len(ids):
        again = ids.duplicated()
        repeated = _examples(ids[again].unique())
        cause = table.error(rows[again][0], f"{table.title(place)} repeats the ids {repeated}.")
    else:
        return ids
    advice = "Mend the ids, or do without them."
    raise UnclearFileError(table.path, f"{cause} {advice}", "id_column", [NO_COLUMN])


def join_ids(own: Ids, wanted: Ids, source: object, other: object) -> Indices:
    """For each wanted id, its place among ``own``. Both sides must hold the same ids."""
    own_text, wanted_text = (pa.array(pd.array(ids, dtype="str")) for ids in (own, wanted))
    places = _places(own_text, wanted_text)
    if (places < 0).any():  # macOS spells accents another way
        composed = [pc.utf8_normalize(text, "NFC") for text in (own_text, wanted_text)]
        if all(len(text.unique()) == len(text) for text in composed):
            places = _places(*composed)
    if len(own) == len(wanted):
        if (places >= 0).all():
            return places
        if _count_rows(own) and _count_rows(wanted):  # pandas' from 0, and R's from 1
            return np.arange(len(own))
    faults = []
    if len(absent := wanted[places < 0]):
        faults.append(f"only {other} has {_examples(absent)}")
    if len(spare := own[np.delete(np.arange(len(own)), places[places >= 0])]):
        faults.append(f"only {source} has {_examples(spare)}")
    cause = f"The ids of {source} and {other} do not match: {'; '.join(faults)}."
    if len(own) != len(wanted):
        raise InputError(cause)
    advice = "If the rows are in the same order, they can be paired without ids."
    raise UnclearFileError(source, f"{cause} {advice}", "id_column", [NO_COLUMN])


def _surely_filled_and_distinct(cells: pa.ChunkedArray) -> bool:
    """Sorting hashes is several times as fast as a hash table, which does not fit the cache."""
    lengths = pc.min_max(pc.binary_length(cells)).as_py()
    n_words = (lengths["max"] + 7) // 8
    if not lengths["min"] or n_words > _HASHED_WORDS:
        return False

    def hashes(start: int) -> NDArray[np.uint64]:
        padded = pc.ascii_rpad(cells.slice(start, _HASHED_AT_ONCE).combine_chunks(), 8 * n_words)
        words = np.frombuffer(padded.buffers()[-1], np.uint64, len(padded) * n_words)
        return (words ^ (words >> 29)).reshape(-1, n_words) @ _MULTIPLIERS[:n_words]

    ordered = np.sort(np.concatenate(thread_map(hashes, range(0, len(cells), _HASHED_AT_ONCE))))
    return bool((ordered[1:] != ordered[:-1]).all())


def _places(own: pa.Array, wanted: pa.Array) -> Indices:
    return np.asarray(pc.index_in(wanted, own).fill_null(-1), np.int64)


def _count_rows(ids: Ids) -> bool:
    start = int(ids[0] == "1")
    return all(name == str(number) for number, name in enumerate(ids.tolist(), start))


def _examples(ids: Ids) -> str:
    return listed([f'"{name}"' for name in ids.tolist()], most=_EXAMPLES)
