"""Read a whole study, and find whatever in it is damaged or missing.

A checksum shows that a row has changed. That a row has gone shows in the index of its table's key,
which SQLite keeps on other pages, and in the rows that refer to it.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from lassolab.core import Progress, silent, track
from lassolab.storage.database import Database
from lassolab.storage.errors import DamageError
from lassolab.storage.records import (
    ActionRow,
    Contents,
    CreditRow,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    StudyRow,
    TrialKey,
    TrialRow,
    WithdrawnRow,
)
from lassolab.storage.rows import (
    HOW_TO_REPAIR,
    TABLES,
    Row,
    checked,
    describe,
    driver,
    fetch,
    key_names,
    key_of,
    quoted,
)

_Key = tuple[Any, ...]

_UNREADABLE = sqlite3.Error, UnicodeDecodeError, MemoryError
_ROWS_AT_ONCE = 500
_MOST_NAMED = 20
_MOST_TRIALS_UNDER_LOCK = 100_000  # about half a second, for which saves wait
_FOR_ANALYSIS: tuple[type, ...] = StudyRow, ProtocolRow, SetRow, ParticipantRow, TrialRow, CreditRow


class Damage(NamedTuple):
    """A row that is lost. Without a key it is an unknown part of a table, and without a kind it
    is the file's structure, which can be rebuilt with no loss."""

    kind: type | None
    key: _Key | None = None

    @property
    def trial(self) -> TrialKey:
        """The trial of a stroke whose key is known."""
        assert self.key is not None
        participant, set_id, showing, _ = self.key
        return TrialKey(participant, set_id, showing)


class Examination:
    """The whole rows of a snapshot, apart from strokes, and the damage in it.

    Parameters
    ----------
    db
        A connection to the snapshot.
    """

    def __init__(self, db: Connection, progress: Progress = silent, name: str = "") -> None:
        self._db = db
        self._structure_is_sound = _structure_is_sound(db)
        self._damage: dict[Damage, None] = {} if self._structure_is_sound else {Damage(None): None}
        self.rows: dict[type, list[Any]] = {}
        self._strokes: dict[TrialKey, int] = defaultdict(int)  # bit n: stroke n is whole
        for kind in track(TABLES, f"Checking {name}", progress):
            if kind is ActionRow:
                self._note_strokes(progress, f"Checking the strokes of {name}")
            else:
                self.rows[kind] = list(self.whole_rows(kind))
        self._damage |= dict.fromkeys(self._missing())

    @property
    def damage(self) -> list[Damage]:
        """All that was found."""
        return list(self._damage)

    def described(self, damage: Iterable[Damage] | None = None) -> list[str]:
        """Name the damage, or some of it, for the user."""
        names = [
            describe(self._db, each.kind, each.key) if each.kind else "the file's structure"
            for each in (self._damage if damage is None else damage)
        ]
        return list(dict.fromkeys(names))

    def whole_rows(self, kind: type[Row]) -> Iterator[Row]:
        """Every row of a table that matches its checksum, even if parts cannot be read."""
        passed = 0
        if self._structure_is_sound:  # most tables are whole, and need no note of every key
            with suppress(*_UNREADABLE):
                cursor = driver(self._db).execute(_scan(kind))
                while stored := cursor.fetchmany(_ROWS_AT_ONCE):
                    whole, damaged = checked(kind, stored)
                    if damaged:
                        break
                    yield from whole
                    passed += len(whole)
                else:
                    return
        yield from islice(self._salvaged_rows(kind), passed, None)

    def _salvaged_rows(self, kind: type[Row]) -> Iterator[Row]:
        """The whole rows in the table's order, and then those that only its index can reach."""
        whole: dict[int, _Key] = {}  # by SQLite's number of the row
        damaged: dict[int, _Key] = {}
        complete = True

        def sift(stored: list[Any]) -> list[Row]:
            """Note each numbered row as whole or damaged, and return the whole ones."""
            good, bad = checked(kind, [values for _, *values in stored])
            if bad and len(stored) > 1:
                return [row for values in stored for row in sift([values])]
            numbers = [number for number, *_ in stored]
            noted = damaged if bad else whole
            noted.update(zip(numbers, map(key_of, good + bad), strict=True))
            return good

        try:
            cursor = driver(self._db).execute(_scan(kind, "rowid, "))
            while stored := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from sift(stored)
        except _UNREADABLE:
            complete = False
        indexed = self._indexed(kind)
        keys = set(whole.values())
        for number, key in (indexed or {}).items():
            if number not in whole and key not in keys:
                yield from sift(self._by_number(kind, number))
                if number not in whole:
                    damaged[number] = key
        keys = set(whole.values())
        self._damage |= {Damage(kind, key): None for key in damaged.values() if key not in keys}
        if indexed is None and not complete:
            self._damage[Damage(kind)] = None

    def _note_strokes(self, progress: Progress, task: str) -> None:
        expected = {trial.key: trial.n_actions for trial in self.rows[TrialRow]}
        total = sum(expected.values())
        for done, action in enumerate(self.whole_rows(ActionRow)):
            is_expected = 0 <= action.number < expected.get(key := action.trial, 0)
            self._strokes[key] |= (1 << action.number) if is_expected else 0
            if done % _ROWS_AT_ONCE == 0:
                progress(task, min(done, total), total)

    def _indexed(self, kind: type) -> dict[int, _Key] | None:
        try:
            query = f"SELECT rowid, {quoted(key_names(kind))} FROM {_by_index(self._db, kind)}"
            return {number: tuple(key) for number, *key in driver(self._db).execute(query)}
        except _UNREADABLE:
            return None

    def _by_number(self, kind: type, number: int) -> list[Any]:
        try:
            query = f"{_scan(kind, 'rowid, ')} WHERE rowid = ?"
            return driver(self._db).execute(query, (number,)).fetchall()
        except _UNREADABLE:
            return []

    def _missing(self) -> Iterator[Damage]:
        """The rows that other rows refer to, and that are not there."""
        yield from _missing_parents(self.rows)
        trials = {trial.key: trial for trial in self.rows[TrialRow]}
        for key in (*self._strokes, *(event.trial for event in self.rows[EventRow])):
            if key not in trials:
                yield Damage(TrialRow, key)
        for key, trial in trials.items():
            if (whole := self._strokes.get(key, 0)).bit_count() < trial.n_actions:
                lost = (number for number in range(trial.n_actions) if not whole & (1 << number))
                yield from (Damage(ActionRow, (*key, number)) for number in lost)


def find_damage(database: Database, progress: Progress = silent) -> list[str]:
    """Name whatever is damaged in a study."""
    with closing(database.snapshot()) as snapshot, snapshot.connected() as db:
        return Examination(db, progress, database.path.name).described()


def damage_error(database: Database, names: list[str], advice: str = HOW_TO_REPAIR) -> DamageError:
    """The refusal to use a damaged study."""
    lines = ["Some of it is damaged:", *(f"  {name}" for name in names[:_MOST_NAMED])]
    if len(names) > _MOST_NAMED:
        lines.append(f"  and {len(names) - _MOST_NAMED:,} more")
    error = DamageError("\n".join([*lines, advice]))
    error.path = database.path
    return error


def refuse_damage(snapshot: Database, progress: Progress, advice: str) -> None:
    """Raise `DamageError` if anything in a snapshot is damaged."""
    with snapshot.connected() as db:
        if names := Examination(db, progress, snapshot.path.name).described():
            raise damage_error(snapshot, names, advice)


@contextmanager
def checked_contents(
    snapshot: Database, progress: Progress = silent, advice: str = HOW_TO_REPAIR
) -> Iterator[Contents]:
    """Everything in a snapshot, which is closed after the block. Damage raises `DamageError`."""
    with closing(snapshot), snapshot.connected() as db:
        found = Examination(db, progress, snapshot.path.name)
        if found.damage:
            raise damage_error(snapshot, found.described(), advice)
        contents = _contents(snapshot, found.rows)
        contents.log_of = lambda key: fetch(db, ActionRow, **key._asdict())
        yield contents


def answers(database: Database, progress: Progress = silent) -> Contents:
    """What the analysis needs, at one moment: no strokes or events. Damage raises `DamageError`."""
    task = f"Reading {database.path.name}"
    progress(task, 0, 2)
    with database.reading() as db:
        large = driver(db).execute("SELECT max(rowid) > ? FROM trials", (_MOST_TRIALS_UNDER_LOCK,))
        is_large = bool(large.fetchone()[0])
    source = database.snapshot() if is_large else database
    with source.reading() as db:
        stored = {kind: _stored_rows(db, kind) for kind in _FOR_ANALYSIS}
    rows: dict[type, list[Any] | None] = {
        kind: _if_whole(kind, stored.pop(kind)) for kind in _FOR_ANALYSIS
    }
    progress(task, 1, 2)
    whole = {kind: each for kind, each in rows.items() if each is not None}
    if len(whole) < len(rows) or any(_missing_parents(whole)):
        raise damage_error(database, find_damage(database, progress))
    return _contents(database, whole)


def _stored_rows(db: Connection, kind: type) -> list[Any] | None:
    """A table's rows, unless its index knows of more or fewer."""
    try:
        stored = driver(db).execute(_scan(kind)).fetchall()
        query = f"SELECT count([{key_names(kind)[0]}]) FROM {_by_index(db, kind)}"
        return stored if driver(db).execute(query).fetchone() == (len(stored),) else None
    except _UNREADABLE:
        return None


def _if_whole(kind: type[Row], stored: list[Any] | None) -> list[Row] | None:
    rows, damaged = checked(kind, stored or [])
    width = len(key_names(kind))
    repeats = len({row[:width] for row in rows}) < len(rows)
    return None if stored is None or damaged or repeats else rows


def _contents(database: Database, rows: dict[type, list[Any]]) -> Contents:
    return Contents(
        str(database.path),
        sets=sorted(rows[SetRow], key=lambda row: (row.position, row.name)),
        protocols=rows[ProtocolRow],
        participants=rows[ParticipantRow],
        trials=rows[TrialRow],
        events=rows.get(EventRow, []),
        withdrawn=rows.get(WithdrawnRow, []),
        credits=rows[CreditRow],
        study=rows[StudyRow][0],
    )


def _missing_parents(rows: dict[type, list[Any]]) -> Iterator[Damage]:
    if not rows[StudyRow]:
        yield Damage(StudyRow)
    wanted = {
        ProtocolRow: {row.protocol for row in (*rows[StudyRow], *rows[ParticipantRow])} - {None},
        SetRow: {trial.set for trial in rows[TrialRow]},
        ParticipantRow: {trial.participant for trial in rows[TrialRow]},
    }
    for kind, ids in wanted.items():
        yield from (Damage(kind, (each,)) for each in sorted(ids - {r.id for r in rows[kind]}))


def _structure_is_sound(db: Connection) -> bool:
    try:
        return driver(db).execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except _UNREADABLE:
        return False


def _scan(kind: type, first: str = "") -> str:
    table = TABLES[kind]
    return f"SELECT {first}{quoted(table.c.keys())} FROM {table.name} NOT INDEXED"


def _by_index(db: Connection, kind: type) -> str:
    """The table, read through the index of its key. The study's one row has no such index."""
    name = TABLES[kind].name
    for _, index, _, origin, _ in driver(db).execute(f"PRAGMA index_list({name})").fetchall():
        if origin == "pk":
            return f"{name} INDEXED BY [{index}]"
    return name
