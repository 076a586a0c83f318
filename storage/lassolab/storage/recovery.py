"""Save a window's work again if the file is replaced by an older copy, as a sync tool may do."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from sqlalchemy import Connection

from lassolab.storage.database import SAVE_BUSY_TIMEOUT, Database
from lassolab.storage.decisions import with_code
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
from lassolab.storage.rows import Row, fetch, fetch_one, key_names, key_of, recording

_AnyRow = tuple[Any, ...]
_OF_A_PERSON = ParticipantRow, TrialRow, ActionRow, EventRow


class SavedWork:
    """Remembers everything about the people for whom it has saved. Any thread may use it.

    Parameters
    ----------
    database
        The study's file.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.RLock()
        self._rows: dict[type, dict[_AnyRow, Any]] = {
            kind: {} for kind in (SetRow, ProtocolRow, *_OF_A_PERSON)
        }
        self._latest: dict[type, _AnyRow] = {}  # a file that has these has all the earlier ones

    @contextmanager
    def writing(self, participant: str) -> Iterator[Connection]:
        """A transaction for one person's work, which begins by saving whatever has gone missing."""
        with self._lock:
            with self._database.writing(SAVE_BUSY_TIMEOUT) as db:
                withdrawn = self._save_again(db) if self._is_behind(db) else []
                with recording(db) as written:
                    yield db
                is_new = (participant,) not in self._rows[ParticipantRow]
                earlier = list(self._all_about(db, participant)) if is_new else []
            self._forget(withdrawn)
            self._remember([*earlier, *written])

    def restore(self) -> bool:
        """Save whatever has gone missing, and return whether anything had."""
        with self._lock:
            with self._database.reading() as db:
                if not self._is_behind(db):
                    return False
            with self._database.writing(SAVE_BUSY_TIMEOUT) as db:
                withdrawn = self._save_again(db)
            self._forget(withdrawn)
            return True

    def _all_about(self, db: Connection, participant: str) -> Iterator[_AnyRow]:
        for person in fetch(db, ParticipantRow, id=participant):
            trials = fetch(db, TrialRow, participant=participant)
            for each in {trial.set for trial in trials}:
                if (each,) not in self._rows[SetRow]:
                    yield from fetch(db, SetRow, id=each)
            yield from fetch(db, ProtocolRow, id=person.protocol)
            yield person
            yield from sorted(trials, key=lambda trial: (trial.started_at, trial.finished_at))
            yield from fetch(db, ActionRow, participant=participant)
            yield from fetch(db, EventRow, participant=participant)

    def _remember(self, rows: Iterable[_AnyRow]) -> None:
        for row in rows:
            if (kind := type(row)) in self._rows:
                self._rows[kind][key_of(row)] = row
            if kind in _OF_A_PERSON:
                self._latest[kind] = row

    def _forget(self, people: list[str]) -> None:
        for kind in _OF_A_PERSON if people else ():
            kept = {key: row for key, row in self._rows[kind].items() if key[0] not in people}
            self._rows[kind] = kept
            self._latest.pop(kind, None)
            if kept:
                self._latest[kind] = next(reversed(kept.values()))

    def _is_behind(self, db: Connection) -> bool:
        for kind, row in self._latest.items():
            stored: Any = fetch_one(db, kind, **dict(zip(key_names(kind), row, strict=False)))
            if stored is None or _progress(stored) < _progress(row):
                return True
        return False

    def _save_again(self, db: Connection) -> list[str]:
        """Merge the remembered rows into the file, and return who has been withdrawn since."""
        people = self._of(ParticipantRow)
        work = Contents("this window", self._of(SetRow), self._of(ProtocolRow))
        work.participants = [_with_free_code(db, person) for person in people]
        work.trials, work.events = self._of(TrialRow), self._of(EventRow)
        logs = defaultdict(list)
        for action in self._of(ActionRow):
            logs[action.trial].append(action)
        work.log_of = logs.__getitem__
        merge_rows(db, str(self._database.path), [work], MergeOptions(keep_first=True))
        return [person.id for person in people if fetch(db, WithdrawnRow, id=person.id)]

    def _of(self, kind: type[Row]) -> list[Row]:
        return list(self._rows[kind].values())


def _progress(row: _AnyRow) -> _AnyRow:
    """Grows with every save of a row."""
    if isinstance(row, TrialRow):
        return row.finished, row.n_actions, TRIAL_STAGES.index(row.stage), row.seconds or 0.0
    if isinstance(row, ParticipantRow):
        return PARTICIPANT_STAGES.index(row.stage), row.active_at
    return ()


def _with_free_code(db: Connection, person: ParticipantRow) -> ParticipantRow:
    """The other copy may have given their code to someone else, which must not lose their work."""
    if fetch(db, ParticipantRow, id=person.id) or not fetch(db, ParticipantRow, code=person.code):
        return person
    codes = (f"{person.code}-{number}" for number in count(2))
    free = next(code for code in codes if not fetch(db, ParticipantRow, code=code))
    return with_code(person, free)
