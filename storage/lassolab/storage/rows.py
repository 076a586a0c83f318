"""Write and read whole rows, each with a checksum. No other code writes to a table.

These are the hot path of a save, so they hand SQL and tuples straight to the driver.
"""

import math
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Literal, TypeAlias, TypeVar, cast

import msgpack
from sqlalchemy import Boolean, Connection, Float, Integer, Table

from lassolab.storage import schema
from lassolab.storage.errors import DamageError
from lassolab.storage.records import (
    ActionRow,
    CreditRow,
    EventRow,
    LinkRow,
    ParticipantRow,
    ProtocolRow,
    RemovedSetRow,
    SetRow,
    StudyRow,
    TrialRow,
    WithdrawnRow,
)

AnyRow: TypeAlias = tuple[Any, ...]
Row = TypeVar("Row", bound=AnyRow)

HOW_TO_REPAIR = "Merge a healthy copy into this study to repair it."

_WRITTEN = "written rows"

TABLES: dict[type, Table] = {
    StudyRow: schema.study,
    ProtocolRow: schema.protocols,
    SetRow: schema.sets,
    ParticipantRow: schema.participants,
    TrialRow: schema.trials,
    ActionRow: schema.actions,
    EventRow: schema.events,
    WithdrawnRow: schema.withdrawn,
    RemovedSetRow: schema.removed_sets,
    LinkRow: schema.links,
    CreditRow: schema.credits,
}


def fetch(db: Connection, kind: type[Row], /, **equal: object) -> list[Row]:
    """The rows whose columns have these values, by key. A damaged one raises `DamageError`."""
    rows, damaged = _fetch(db, kind, equal)
    if damaged:
        raise DamageError(damage_message(db, kind, key_of(damaged[0])))
    return rows


def fetch_intact(db: Connection, kind: type[Row], /, **equal: object) -> list[Row]:
    """As `fetch`, but pass over damaged rows."""
    return _fetch(db, kind, equal)[0]


def _fetch(
    db: Connection, kind: type[Row], equal: dict[str, object]
) -> tuple[list[Row], list[Row]]:
    stored = driver(db).execute(_select(kind, tuple(equal)), tuple(equal.values()))
    return checked(kind, stored.fetchall())


def damage_message(db: Connection, kind: type, key: tuple[Any, ...]) -> str:
    """Say that a row is damaged, and what to do."""
    return f"Some of it is damaged: {describe(db, kind, key)}. {HOW_TO_REPAIR}"


def describe(db: Connection, kind: type, key: tuple[Any, ...] | None) -> str:
    """Name a row for the user, as far as its person's code and its set's name can be read."""
    if key is None:
        return f"an unknown part of the table {TABLES[kind].name}"
    fields = dict(zip(key_names(kind), key, strict=False))
    who = _readable_name(db, "code", "participants", fields.get("participant", fields.get("id")))
    name = _readable_name(db, "name", "sets", fields.get("set", fields.get("id")))
    trial = f"the trial of {who} on the set {name} (showing {fields.get('showing')})"
    return {
        SetRow: f"the set {name}",
        ParticipantRow: f"the record of the participant {who}",
        TrialRow: trial,
        ActionRow: f"a stroke in {trial}",
        EventRow: f"a pause or change of view in {trial}",
        ProtocolRow: "a version of the protocol",
        StudyRow: "the study's own settings",
    }.get(kind, f"a row of the table {TABLES[kind].name}")


def _readable_name(db: Connection, column: str, table: str, key: object) -> str:
    with suppress(sqlite3.Error):
        for (name,) in driver(db).execute(f"SELECT {column} FROM {table} WHERE id = ?", (key,)):
            return repr(name)
    return repr(key)


def fetch_one(db: Connection, kind: type[Row], /, **equal: object) -> Row | None:
    """The first row that `fetch` finds, if any."""
    return next(iter(fetch(db, kind, **equal)), None)


def fetch_again(db: Connection, row: Row) -> Row | None:
    """The stored row that has this one's key, if any."""
    return fetch_one(db, type(row), **dict(zip(key_names(type(row)), key_of(row), strict=True)))


def insert(
    db: Connection,
    rows: Iterable[AnyRow],
    *,
    existing: Literal["refuse", "keep", "update"] = "refuse",
) -> None:
    """Store rows of one kind. Where a key exists, "refuse", "keep" the old row, or "update" it."""
    if listed := list(rows):
        kind = type(listed[0])
        driver(db).executemany(_insert(kind, existing), _with_checksums(kind, listed))
        if (written := db.info.get(_WRITTEN)) is not None:
            written += listed


@contextmanager
def recording(db: Connection) -> Iterator[list[AnyRow]]:
    """Yield a list of the rows stored in the block. An outer block gets them unless this fails."""
    outer, written = db.info.get(_WRITTEN), list[AnyRow]()
    db.info[_WRITTEN] = written
    try:
        yield written
    finally:
        db.info[_WRITTEN] = outer
    if outer is not None:
        outer += written


def key_of(row: AnyRow) -> tuple[Any, ...]:
    """The values of a row's key, which are its first."""
    return row[: len(key_names(type(row)))]


@cache
def key_names(kind: type) -> list[str]:
    """The columns of a table's key."""
    return TABLES[kind].primary_key.columns.keys()


def put(db: Connection, row: AnyRow) -> None:
    """Store a row, in place of any that has its key."""
    insert(db, [row], existing="update")


def study_row(db: Connection) -> StudyRow:
    """What belongs to this copy of the study."""
    if (row := fetch_one(db, StudyRow)) is None:
        raise DamageError(damage_message(db, StudyRow, ()))
    return row


def update_study(db: Connection, **changes: Any) -> None:
    """Change fields of the `StudyRow`."""
    before = study_row(db)
    if (after := before._replace(**changes)) != before:
        put(db, after)


def driver(db: Connection) -> sqlite3.Connection:
    """The driver's own connection."""
    return cast(sqlite3.Connection, db.connection.dbapi_connection)


def checked(kind: type[Row], stored: Iterable[Sequence[Any]]) -> tuple[list[Row], list[Row]]:
    """Turn stored values into rows: those that match their checksums, and those that do not."""
    pack, flags = msgpack.Packer().pack, _places_of_type(kind, Boolean)
    whole: list[Row] = []
    damaged: list[Row] = []
    for each in stored:
        values = list(each)
        intact = values.pop() == zlib.crc32(pack(values))
        for place in flags:
            if values[place] is not None:
                values[place] = values[place] != 0
        (whole if intact else damaged).append(tuple.__new__(kind, values))
    return whole, damaged


def _with_checksums(kind: type, rows: Iterable[AnyRow]) -> Iterable[list[Any]]:
    """Each row's values exactly as SQLite will give them back, and then their checksum.

    MessagePack has a published format, so the checksum is the same in every version of Python.
    """
    pack = msgpack.Packer().pack
    integers = *_places_of_type(kind, Integer), *_places_of_type(kind, Boolean)
    floats = _places_of_type(kind, Float)
    for row in rows:
        values = list(row)
        for place in integers:
            if (value := values[place]) is not None:
                values[place] = int(value)
        for place in floats:
            if (value := values[place]) is not None:
                # SQLite stores NaN as NULL, and -0.0 as 0.
                values[place] = None if math.isnan(value) else float(value) + 0.0
        values.append(zlib.crc32(pack(values)))
        yield values


@cache
def _places_of_type(kind: type, column_type: type) -> tuple[int, ...]:
    *columns, _checksum = TABLES[kind].columns
    return tuple(i for i, column in enumerate(columns) if isinstance(column.type, column_type))


def quoted(names: Iterable[str]) -> str:
    """Names of columns, as a list in SQL."""
    return ", ".join(f"[{name}]" for name in names)  # a name in "" that is unknown becomes text


@cache
def _select(kind: type, equal: tuple[str, ...]) -> str:
    table = TABLES[kind]
    where = " AND ".join(f"[{table.c[name].name}] = ?" for name in equal) or "1"
    order = quoted(table.primary_key.columns.keys())
    return f"SELECT {quoted(table.c.keys())} FROM {table.name} WHERE {where} ORDER BY {order}"


@cache
def _insert(kind: type, existing: str) -> str:
    table = TABLES[kind]
    statement = f"INSERT INTO {table.name} VALUES ({', '.join('?' * len(table.columns))})"
    if existing == "refuse":
        return statement
    changes = (f"[{c.name}] = excluded.[{c.name}]" for c in table.columns if not c.primary_key)
    action = "NOTHING" if existing == "keep" else f"UPDATE SET {', '.join(changes)}"
    return f"{statement} ON CONFLICT ({quoted(table.primary_key.columns.keys())}) DO {action}"
