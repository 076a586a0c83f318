"""Find the sets that a protocol names for practice and for checks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lassolab.core import InputError, PointSet
from lassolab.core.files import PathLike
from lassolab.datasets import builtin
from lassolab.formats.options import UnclearFileError, listed
from lassolab.storage.packing import pack_set
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import ProtocolRow, SetRow
from lassolab.study.new_sets import read_screen_set
from lassolab.study.participation.order import sets_to_show
from lassolab.study.protocol import (
    CHECK_SET,
    FIRST_PRACTICE_SET,
    PRACTICE_SET,
    Protocol,
    read_protocol,
)

_ADD_FIRST = "Add the file to the study first, and then name its set in the protocol."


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
        return _read_unscored(folder / name)
    if name.lower() in builtin.NAMES:
        return builtin.load(name)
    raise InputError(f"{setting}: {name!r} is no set of the study, no built-in set and no file.")


def _read_unscored(path: Path) -> PointSet:
    """A protocol has no options for reading, so a doubt must be settled in the file."""
    try:
        return read_screen_set(path, "shared")
    except UnclearFileError as question:
        advice = f"Name two of them x and y: {listed(question.choices)}."
        raise InputError(
            f"{question.cause} {advice if question.option == 'columns' else _ADD_FIRST}"
        ) from question


def _check_set() -> PointSet:
    """Three small discs, far apart. Each is filled evenly, as a sunflower's head is."""
    seeds = np.arange(40) + 0.5
    angles, radii = seeds * np.pi * (3 - np.sqrt(5)), np.sqrt(seeds / len(seeds))
    disc = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    middles = np.array([(0, 1), (9, 0), (5, 8)])
    points = (middles[:, None] + disc).reshape(-1, 2).round(3)  # the same on every system
    return PointSet(CHECK_SET, points, np.arange(3, dtype=np.int32).repeat(len(seeds)))
