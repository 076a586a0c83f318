"""Find the sets that a user names: in files, in folders, or among the built-in ones."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from lassolab.core import InputError, PointSet, Progress, silent, track
from lassolab.core.files import PathLike
from lassolab.core.limits import MAX_SETS
from lassolab.datasets import builtin
from lassolab.storage.packing import pack_set
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import ProtocolRow, SetRow
from lassolab.study.participation.order import sets_to_show
from lassolab.study.protocol import (
    CHECK_SET,
    FIRST_PRACTICE_SET,
    PRACTICE_SET,
    Protocol,
    read_protocol,
)

SetSource: TypeAlias = PathLike | PointSet

_POINT_FILE = re.compile(r"[^.~].*\.(csv|tsv|txt|dat|data|xlsx|npy|arff)(\.gz)?", re.I)


def gather_sets(
    sources: SetSource | Iterable[SetSource],
    columns: Sequence[str] | None = None,
    progress: Progress = silent,
) -> list[SetRow]:
    """Read and check sets, in the order given. A folder's files are taken by name."""
    listed = list(sources) if isinstance(sources, Iterable) else [sources]
    given = [sources] if isinstance(sources, str) else listed
    found = [each for source in given for each in _expand(source)]
    if len(found) > MAX_SETS:
        raise InputError(f"A study can have at most {MAX_SETS:,} sets, not {len(found):,}.")
    rows: dict[str, SetRow] = {}
    origins: dict[str, object] = {}
    for source in track(found, "Reading sets", progress):
        point_set = source if isinstance(source, PointSet) else read_set(source, columns)
        row = pack_set(point_set, len(rows))
        origin = source.name if isinstance(source, PointSet) else source
        if rows.setdefault(row.name, row).digest != row.digest:
            raise InputError(
                f"{origins[row.name]} and {origin} would both be named {row.name!r}. Rename one."
            )
        origins[row.name] = origin
    return list(rows.values())


def prepare_protocol(
    source: PathLike | Protocol, present: Sequence[SetEntry]
) -> tuple[Protocol, list[SetRow]]:
    """Check a protocol against a study's sets, and find the practice and check sets it lacks."""
    if isinstance(source, Protocol):
        return _with_practice(source.with_pictures(Path()), Path(), present)
    protocol = read_protocol(source)
    try:
        return _with_practice(protocol, Path(source).parent, present)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def entry_of(row: SetRow) -> SetEntry:
    """A set without its points."""
    return SetEntry(row.id, row.name, row.n_points, row.practice, row.labels is not None)


def _with_practice(
    protocol: Protocol, folder: Path, present: Sequence[SetEntry]
) -> tuple[Protocol, list[SetRow]]:
    known = {entry.name: entry for entry in present}
    wanted = {
        name: setting
        for setting in ("practice", "checks")
        for each in protocol.all_settings()
        for name in getattr(each, setting)
        if name not in known
    }
    rows = {
        name: pack_set(_unscored_set(name, folder, setting), practice=True)
        for name, setting in wanted.items()
    }
    for name, row in rows.items():
        if known.setdefault(row.name, entry_of(row)).id != row.id:
            raise InputError(f"{wanted[name]}: {name} differs from the study's set {row.name!r}.")
    names = {name: row.name for name, row in rows.items()}
    protocol = Protocol.from_json(ProtocolRow.of(protocol.to_json()).renaming(names).definition)
    for group in protocol.groups or [""]:
        settings = protocol.settings(group)
        sets_to_show(settings, list(known.values()))
        for name in settings.checks:
            if not known[name].labelled:
                raise InputError(f"checks: {name!r} has no labels. Give its file a class column.")
    return protocol, list(rows.values())


def _unscored_set(name: str, folder: Path, setting: str) -> PointSet:
    if name in (PRACTICE_SET, FIRST_PRACTICE_SET):
        return PointSet(PRACTICE_SET, builtin.practice_set().points)
    if name == CHECK_SET:
        return _check_set()
    if (folder / name).is_file():
        return read_set(folder / name, None, "Name two of them x and y")
    if name.lower() in builtin.NAMES:
        return builtin.load(name)
    raise InputError(f"{setting}: {name!r} is no set of the study, no built-in set and no file.")


def _check_set() -> PointSet:
    """Three small discs, far apart. Each is filled evenly, as a sunflower's head is."""
    seeds = np.arange(40) + 0.5
    angles, radii = seeds * np.pi * (3 - np.sqrt(5)), np.sqrt(seeds / len(seeds))
    disc = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    middles = np.array([(0, 1), (9, 0), (5, 8)])
    points = (middles[:, None] + disc).reshape(-1, 2).round(3)  # the same on every system
    return PointSet(CHECK_SET, points, np.arange(3, dtype=np.int32).repeat(len(seeds)))


def _expand(source: SetSource) -> Sequence[Path | PointSet]:
    if isinstance(source, PointSet):
        return [source]
    path = Path(source)
    if path.is_dir():
        files = [each for each in path.iterdir() if _POINT_FILE.fullmatch(each.name)]
        if not files:
            raise InputError(f"{path} holds no file of points, such as NAME.csv.")
        return sorted(files, key=_natural_order)
    if path.exists():
        return [path]
    if str(source).lower() in builtin.NAMES:
        return [builtin.load(str(source))]
    raise InputError(f"{source} is no file, no folder and no built-in set.")


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower()), path.name


def read_set(
    path: Path, columns: Sequence[str] | None, advice: str = "Choose them with --columns X Y"
) -> PointSet:
    """Read a file whose points have two coordinates, or those two of its columns."""
    from lassolab.formats.point_files import numeric_columns, read_points

    point_set = read_points(path, columns)
    if (found := point_set.points.shape[1]) != 2:
        advice = advice if found > 2 else "Its columns of numbers are"
        raise InputError(
            f"{path} has {found} coordinates, but a set on screen needs 2. "
            f"{advice}: {', '.join(numeric_columns(path))}."
        )
    return point_set
