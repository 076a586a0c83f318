"""Turn what a user names (files, folders, built-in sets, arrays) into the sets of a study."""

import itertools
import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Unpack

from lassolab.core import Axes, InputError, PointSet, Progress, silent, track
from lassolab.core.limits import MAX_SETS
from lassolab.core.words import counted
from lassolab.datasets import builtin
from lassolab.datasets.axes import settle_axes, with_axes
from lassolab.formats.file_names import name_of_file
from lassolab.formats.options import ReadOptions, check_options, listed
from lassolab.storage.packing import pack_set
from lassolab.storage.records import SetRow

if TYPE_CHECKING:
    from lassolab.formats.table_files import TableSource

SetSource: TypeAlias = "TableSource | PointSet"
SetSources: TypeAlias = "SetSource | Iterable[SetSource] | Mapping[str, SetSource]"
# A table with a column `set`, or for each set's name its columns.
Attributes: TypeAlias = "TableSource | Mapping[str, Mapping[str, object]]"

_POINT_FILE = re.compile(
    r"[^.~].*\.(csv|tsv|txt|tab|dat|data|lrn|xlsx|arff|npy|npz|mat|parquet|pq|h5ad)(\.gz)?", re.I
)
_JSON_FILE = re.compile(r"[^.~].*\.jsonl?(\.gz)?", re.I)


class _Found(NamedTuple):
    point_set: PointSet
    path: Path | None = None


def gather_sets(
    sources: SetSources,
    axes: Axes | None,
    attributes: "Attributes | None",
    progress: Progress,
    reading: ReadOptions,
) -> list[SetRow]:
    """The rows to store for `find_sets`. A set that is given twice is taken once."""
    rows: dict[str, SetRow] = {}
    for point_set in find_sets(sources, axes, attributes, progress, **reading):
        row = pack_set(point_set, len(rows))
        if rows.setdefault(row.name, row).digest != row.digest:
            raise InputError(f"Two different sets would both be named {row.name!r}. Rename one.")
    return list(rows.values())


def find_sets(
    sources: SetSources,
    axes: Axes | None = None,
    attributes: "Attributes | None" = None,
    progress: Progress = silent,
    **reading: Unpack[ReadOptions],
) -> list[PointSet]:
    """Read and check sets, in the order given. A folder's files are taken by name."""
    check_options(reading)
    skipped = Path(attributes).resolve() if isinstance(attributes, str | os.PathLike) else None
    named = [(name, each) for name, source in _named(sources) for each in _expand(source, skipped)]
    _check_count(len(named))
    found: list[_Found] = []
    for name, source in track(named, "Reading sets", progress):
        if isinstance(source, PointSet):
            sets = [source if axes is None else with_axes(source, axes)]
        else:
            sets = read_screen_sets(source, axes, **reading)
        path = source if isinstance(source, Path) and not name else None
        found += [_Found(_renamed(each, name, len(sets)), path) for each in sets]
        _check_count(len(found))
    sets = _told_apart(found)
    if attributes is None:
        return sets
    columns = read_attributes(attributes, [each.name for each in sets], reading)
    return [replace(s, attributes={**s.attributes, **columns.get(s.name, {})}) for s in sets]


def read_screen_sets(
    source: "TableSource", axes: Axes | None = None, **reading: Unpack[ReadOptions]
) -> list[PointSet]:
    """Read every set of a file as people will see it, or ask for its ``columns`` or ``axes``."""
    return _screen_sets(source, axes, reading, only_one=False)


def read_screen_set(
    source: "TableSource", axes: Axes | None = None, **reading: Unpack[ReadOptions]
) -> PointSet:
    """As `read_screen_sets`, but ask for the ``part`` if the file holds several sets."""
    return _screen_sets(source, axes, reading, only_one=True)[0]


def read_attributes(
    source: Attributes, names: Sequence[str], reading: ReadOptions | None = None
) -> dict[str, dict[str, str]]:
    """The researcher's own columns for each of these sets that the table lists.

    A set may be listed by its file's name. Rows for other sets are named, and left out.
    """
    from lassolab.formats.set_tables import plain_number, read_set_table

    rows: Mapping[str, Mapping[str, Any]] = (
        source if isinstance(source, Mapping) else read_set_table(source, reading or {})
    )
    where = source if isinstance(source, str | os.PathLike) else "The attributes"
    known, columns, unknown = set(names), {}, []
    for written, row in rows.items():
        spellings = unicodedata.normalize("NFC", written), name_of_file(written), written.lower()
        if (name := next((each for each in spellings if each in known), None)) is None:
            unknown.append(written)
        elif name in columns:
            raise InputError(f'{where} lists the set "{name}" twice.')
        else:
            columns[name] = {
                str(key): plain_number(str(value))
                for key, value in row.items()
                if value not in (None, "")
            }
    missing = [name for name in names if name not in columns]
    if unknown and missing:  # likely two spellings of one set
        raise InputError(
            f"{where} lists sets that are not there ({listed(unknown, most=5)}), and lacks "
            f"{listed(missing, most=5)}. Spell each name as the study does."
        )
    if unknown or missing:
        fault = "lists sets that are not there" if unknown else "has no row for"
        logging.getLogger(__name__).warning("%s %s: %s.", where, fault, listed(unknown or missing))
    return columns


def _screen_sets(
    source: "TableSource", axes: Axes | None, reading: ReadOptions, *, only_one: bool
) -> list[PointSet]:
    from lassolab.formats.point_files import chosen_sets, one_set, sets_of
    from lassolab.formats.point_table import PointTable

    table = PointTable.open(source, reading)
    path = table.table.path
    if (count := len(table.coordinates(most=2))) != 2:
        cause = f"{path} has {counted(count, 'coordinate')}, but a set on screen needs 2."
        raise table.ask_for_columns(cause) if len(table.numeric_places()) > 1 else InputError(cause)
    rows = one_set(table) if only_one else chosen_sets(table)
    return [
        settle_axes(each, axes, f'{path}, set "{name}"' if name else path)
        for name, each in zip(rows, sets_of(source, table, rows), strict=True)
    ]


def _named(sources: SetSources) -> list[tuple[str, SetSource]]:
    if isinstance(sources, Mapping):
        return [(str(name), source) for name, source in sources.items()]
    if isinstance(sources, str) or hasattr(sources, "shape") or not isinstance(sources, Iterable):
        return [("", sources)]
    return [("", source) for source in sources]


def _expand(source: SetSource, skipped: Path | None) -> Sequence[SetSource]:
    if not isinstance(source, str | os.PathLike):
        return [source]
    path = Path(source)
    if path.is_dir():
        inside = [each for each in path.iterdir() if each.resolve() != skipped]
        files = [each for each in inside if _POINT_FILE.fullmatch(each.name)]
        # Beside other files, JSON is more often about them than a set.
        files = files or [each for each in inside if _JSON_FILE.fullmatch(each.name)]
        if not files:
            raise InputError(f"{path} holds no file of points, such as NAME.csv.")
        return sorted(files, key=_natural_order)
    if path.exists():
        return [] if path.resolve() == skipped else [path]
    if str(source).lower() in builtin.NAMES:
        return [builtin.load(str(source))]
    raise InputError(f"{source} is no file, no folder and no built-in set.")


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower()), path.name


def _check_count(count: int) -> None:
    if count > MAX_SETS:
        raise InputError(f"A study can have at most {MAX_SETS:,} sets, not {count:,}.")


def _renamed(point_set: PointSet, name: str, count: int) -> PointSet:
    if not name:
        return point_set
    return replace(point_set, name=name if count == 1 else f"{name}/{point_set.name}")


def _told_apart(found: list[_Found]) -> list[PointSet]:
    """Put as many folders before a name that several files share as it takes to part them."""
    places: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for i, (point_set, path) in enumerate(found):
        if path is not None:
            file = () if name_of_file(path) == point_set.name else (name_of_file(path),)
            places[point_set.name][i] = (*path.resolve().parent.parts[1:], *file)
    sets = [each.point_set for each in found]
    for name, folders in places.items():
        distinct = set(folders.values())
        if len(distinct) == 1:
            continue
        depth = next(
            n for n in itertools.count(1) if len({each[-n:] for each in distinct}) == len(distinct)
        )
        for i, parts in folders.items():
            sets[i] = replace(sets[i], name="/".join([*parts[-depth:], name]))
    return sets
