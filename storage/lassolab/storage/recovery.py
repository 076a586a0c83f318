"""Save a station's work again if the file is replaced by an older copy, as a sync tool may do."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count

from sqlalchemy import Connection

from lassolab.storage.database import SAVE_BUSY_TIMEOUT, Database
from lassolab.storage.decisions import with_code
from lassolab.storage.errors import DamageError, SaveError
from lassolab.storage.merging import MergeOptions, merge_rows
from lassolab.storage.records import (
    PARTICIPANT_STAGES,
    TRIAL_STAGES,
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    TrialRow,
    WithdrawnRow,
)
from lassolab.storage.rows import (
    TABLES,
    AnyRow,
    driver,
    fetch,
    fetch_again,
    fetch_intact,
    insert,
    key_names,
    key_of,
    quoted,
    recording,
)

_OF_A_PERSON = ParticipantRow, TrialRow, ActionRow, EventRow
_KEPT = ProtocolRow, SetRow, *_OF_A_PERSON
_ROWS_IN_MEMORY = 40  # saves wait while these are put aside, so few at a time


class SavedWork:
    """Remembers everything about the people for whom it has saved. Any thread may use it.

    All but the newest rows are kept in a private database, so a server's memory does not grow.

    Parameters
    ----------
    database
        The study's file.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.RLock()
        self._newest: dict[type, dict[AnyRow, AnyRow]] = {kind: {} for kind in _KEPT}
        self._older: Database | None = None
        self._people: set[str] = set()
        self._sets: set[str] = set()
        self._withdrawn: list[WithdrawnRow] = []
        self._last: dict[type, AnyRow] = {}  # a file that has these has all the earlier ones

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """As `Database.writing`, but it begins by saving whatever has gone missing."""
        if self._database.in_batch:
            with self._database.writing() as db, recording(db):
                yield db
        else:
            with self._remembering(self._database.writing(SAVE_BUSY_TIMEOUT)) as db:
                yield db

    def batch(self) -> AbstractContextManager[Connection]:
        """As `Database.batch`, but it begins by saving whatever has gone missing."""
        return self._remembering(self._database.batch())

    def restore(self) -> bool:
        """Save whatever has gone missing, and return whether anything had."""
        if self._database.in_batch:  # which began with this
            return False
        with self._lock:
            with self._database.reading() as db:
                is_behind = self._is_behind(db)
            if is_behind:
                with self.writing():
                    pass
            return is_behind

    @contextmanager
    def _remembering(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        with self._lock:
            with transaction as db:
                if self._is_behind(db):
                    self._save_again(db)
                with recording(db) as written:
                    yield db
                new = {_owner(row) for row in written if type(row) in _OF_A_PERSON} - self._people
                earlier = [row for person in sorted(new) for row in self._all_about(db, person)]
            self._remember([*earlier, *written])

    def _all_about(self, db: Connection, participant: str) -> Iterator[AnyRow]:
        """Damage is passed over: it would undo the saves of everyone else in the batch."""
        for person in fetch_intact(db, ParticipantRow, id=participant):
            trials = fetch_intact(db, TrialRow, participant=participant)
            for each in {trial.set for trial in trials} - self._sets:
                yield from fetch_intact(db, SetRow, id=each)
            yield from fetch_intact(db, ProtocolRow, id=person.protocol)
            yield person
            yield from sorted(trials, key=lambda trial: (trial.started_at, trial.finished_at))
            yield from fetch_intact(db, ActionRow, participant=participant)
            yield from fetch_intact(db, EventRow, participant=participant)

    def _remember(self, rows: Iterable[AnyRow]) -> None:
        for row in rows:
            if (kind := type(row)) in _KEPT:
                self._newest[kind][key_of(row)] = row
            if kind in _OF_A_PERSON:
                self._last[kind] = row
            if isinstance(row, SetRow):
                self._sets.add(row.id)
            elif isinstance(row, ParticipantRow):
                self._people.add(row.id)
        if sum(map(len, self._newest.values())) > _ROWS_IN_MEMORY:
            # The save itself is on the disk. With no room for this, the rows stay in memory.
            with suppress(SaveError):
                self._put_aside()

    def _put_aside(self) -> Database:
        """Move the newest rows to the private database, and return that."""
        if self._older is None:
            self._older = _without_constraints(self._database.blank())
        with self._older.writing() as db:
            for kind in _KEPT:
                insert(db, self._newest[kind].values(), existing="update")
        self._newest = {kind: {} for kind in _KEPT}
        return self._older

    def _is_behind(self, db: Connection) -> bool:
        """Whether the file lacks something. Whoever it has withdrawn is forgotten first."""
        if _count_withdrawn(db) != len(self._withdrawn):
            withdrawn = {row.id: row for row in (*self._withdrawn, *fetch_intact(db, WithdrawnRow))}
            self._forget(self._people & withdrawn.keys())
            self._withdrawn = list(withdrawn.values())
            if _count_withdrawn(db) < len(withdrawn):
                return True
        for row in self._last.values():
            with suppress(DamageError):  # which is no sign of an older copy
                stored = fetch_again(db, row)
                if stored is None or _progress(stored) < _progress(row):
                    return True
        return False

    def _forget(self, people: set[str]) -> None:
        if not people:
            return
        with self._put_aside().writing() as kept:
            for kind in _OF_A_PERSON:
                statement = f"DELETE FROM {TABLES[kind].name} WHERE {key_names(kind)[0]} = ?"
                driver(kept).executemany(statement, [(each,) for each in people])
            others = fetch(kept, ParticipantRow)
        self._people -= people
        self._last = {kind: row for kind, row in self._last.items() if _owner(row) not in people}
        if others:
            self._last[ParticipantRow] = max(others, key=lambda person: person.active_at)

    def _save_again(self, db: Connection) -> None:
        """Merge the remembered rows into the file."""
        with self._put_aside().reading() as kept:
            work = Contents(
                "this station",
                sets=fetch(kept, SetRow),
                protocols=fetch(kept, ProtocolRow),
                participants=_with_free_codes(db, fetch(kept, ParticipantRow)),
                trials=fetch(kept, TrialRow),
                log_of=lambda key: fetch(kept, ActionRow, **key._asdict()),
                events=fetch(kept, EventRow),
                withdrawn=self._withdrawn,
            )
            name = str(self._database.path)
            summary = merge_rows(db, name, [work], MergeOptions(keep_first=True))
        if any(summary):
            logging.getLogger(__name__).warning(
                "%s has been replaced, so the work done here is saved again. %s", name, summary
            )


def _without_constraints(blank: Database) -> Database:
    """Make tables in which two may have one name, as the first may since have been renamed."""
    with blank.writing() as db:
        for kind in _KEPT:
            name, columns, key = TABLES[kind].name, TABLES[kind].c.keys(), key_names(kind)
            driver(db).execute(
                f"CREATE TABLE {name} ({quoted(columns)}, PRIMARY KEY ({quoted(key)}))"
            )
    return blank


def _owner(row: AnyRow) -> str:
    """The id of the person whom a row is about."""
    person, *_ = key_of(row)
    return str(person)


def _count_withdrawn(db: Connection) -> int:
    return int(driver(db).execute("SELECT count(*) FROM withdrawn").fetchone()[0])


def _progress(row: AnyRow) -> AnyRow:
    """Grows with every save of a row."""
    if isinstance(row, TrialRow):
        return row.finished, row.n_actions, TRIAL_STAGES.index(row.stage), row.seconds or 0.0
    if isinstance(row, ParticipantRow):
        return PARTICIPANT_STAGES.index(row.stage), row.active_at
    return ()


def _with_free_codes(db: Connection, people: list[ParticipantRow]) -> list[ParticipantRow]:
    """The other copy may have given a code to someone else, which must not lose anyone's work."""
    present = dict(driver(db).execute("SELECT id, code FROM participants").fetchall())
    taken, result = set(present.values()), []
    for person in people:
        if person.id not in present:
            if person.code in taken:
                codes = (f"{person.code}-{number}" for number in count(2))
                person = with_code(person, next(code for code in codes if code not in taken))
            taken.add(person.code)
        result.append(person)
    return result
