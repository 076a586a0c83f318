"""Read a study. Rows are fetched in short transactions and unpacked after, so saves go on."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, func, select

from lassolab.core import (
    Action,
    Answer,
    InputError,
    Points,
    PointSet,
    Progress,
    silent,
    track,
)
from lassolab.storage import schema
from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError, DamageError
from lassolab.storage.packing import unpack_action, unpack_labels, unpack_points, unpack_set
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    StudyRow,
    TrialKey,
    TrialRow,
    WithdrawnRow,
)
from lassolab.storage.rows import driver, fetch, fetch_one, study_row

_PEOPLE_AT_ONCE = 50

_sets, _people, _trials = schema.sets.c, schema.participants.c, schema.trials.c
_FINISHED = func.typeof(_trials.labels) != "null"  # unlike IS NOT NULL, never reads the blob
_REAL = _trials.showing != PRACTICE


class SetEntry(NamedTuple):
    """A set without its points."""

    id: str
    name: str
    n_points: int
    practice: bool


class TrialLog(NamedTuple):
    """What is needed to replay a trial, in the set's own coordinates."""

    points: Points
    actions: tuple[Action, ...]
    events: list[EventRow]
    trial: TrialRow

    @property
    def pauses(self) -> list[EventRow]:
        """The stops, resumptions and breaks among the events."""
        return [event for event in self.events if event.kind in ("stop", "resume", "break")]


class ParticipantProgress(NamedTuple):
    """How far one person is. Practice is not counted."""

    participant: str
    group: str
    finished: int
    total: int
    last_finished_at: str
    excluded: str  # the reason
    excluded_trials: int


class Cell(NamedTuple):
    """How far one person is with one showing of a set."""

    participant: str
    set: str
    showing: int
    state: str  # "waiting", "started" or "finished"
    excluded: str  # the reason, the trial's own before the person's


def set_entries(db: Connection) -> list[SetEntry]:
    """Every set, in the study's order."""
    query = select(_sets.id, _sets.name, _sets.n_points, _sets.practice)
    return list(map(SetEntry._make, db.execute(query.order_by(_sets.position, _sets.name))))


def find_participant(db: Connection, database: Database, code: str) -> ParticipantRow:
    """The person with a code that the user typed."""
    for person in fetch(db, ParticipantRow, code=_as_stored(code)):
        return person
    raise InputError(f"{database.path} has no participant {code!r}.")


def code_in_use(db: Connection, code: str) -> str | None:
    """The present code of someone who has had this one, in any letter case."""
    code = _as_stored(code)
    if (person := fetch_one(db, ParticipantRow, code=code)) is not None:
        return person.code
    folded = code.casefold()
    for present, earlier in driver(db).execute("SELECT code, earlier_codes FROM participants"):
        codes = [present] if earlier == "[]" else [present, *json.loads(earlier)]
        if folded in map(str.casefold, codes):
            return str(present)
    return None


def find_set(db: Connection, database: Database, name: str) -> SetRow:
    """The set with a name that the user typed."""
    for row in fetch(db, SetRow, name=_as_stored(name)):
        return row
    raise InputError(f"{database.path} has no set {name!r}.")


def find_trial(db: Connection, database: Database, code: str, name: str, showing: int) -> TrialRow:
    """The trial that the user named."""
    key = TrialKey(
        find_participant(db, database, code).id, find_set(db, database, name).id, showing
    )
    for trial in fetch(db, TrialRow, **key._asdict()):
        return trial
    raise InputError(f"{database.path}: {code!r} has no showing {showing} of the set {name!r}.")


def trial_key(database: Database, code: str, name: str, showing: int) -> TrialKey:
    """The key of the trial that the user named."""
    with database.reading() as db:
        return find_trial(db, database, code, name, showing).key


def sets(database: Database) -> list[SetEntry]:
    """Every set, practice included, in the study's order."""
    with database.reading() as db:
        return set_entries(db)


def point_set(database: Database, name: str) -> PointSet:
    """The set that the user named."""
    with database.reading() as db:
        row = find_set(db, database, name)
    with naming(database):
        return unpack_set(row)


def study(database: Database) -> StudyRow:
    """What belongs to this copy of the study: its seed, station and link."""
    with database.reading() as db:
        return study_row(db)


def protocol(database: Database, version: str | None = None) -> ProtocolRow:
    """A version of the protocol, or else the current one."""
    with database.reading() as db:
        row = fetch_one(db, ProtocolRow, id=version or study_row(db).protocol)
    if row is None:
        raise DamageError(f"{database.path} is damaged: a version of the protocol is missing.")
    return row


def participant(database: Database, code: str) -> ParticipantRow | None:
    """The person with this code, if there is one."""
    with database.reading() as db:
        return fetch_one(db, ParticipantRow, code=_as_stored(code))


def interrupted(database: Database) -> ParticipantRow | None:
    """The person who worked on this file last, if they have trials left."""
    with database.reading() as db:
        person = fetch_one(db, ParticipantRow, id=study_row(db).last_participant)
        if person is None or person.excluded:
            return None
        trials = fetch(db, TrialRow, participant=person.id)
    return None if all(trial.finished for trial in trials) else person


def trials_of(database: Database, participant: str) -> list[TrialRow]:
    """A person's trials, in the order of showing."""
    with database.reading() as db:
        rows = fetch(db, TrialRow, participant=participant)
    return sorted(rows, key=lambda trial: trial.position or 0)


def trial_log(database: Database, key: TrialKey) -> TrialLog:
    """A trial, its points and all that was done in it."""
    with database.reading() as db:
        trial = fetch_one(db, TrialRow, **key._asdict())
        row = fetch_one(db, SetRow, id=key.set)
        if trial is None or row is None:
            raise ConflictError("This participant is no longer in the study.")
        actions = fetch(db, ActionRow, **key._asdict())
        events = fetch(db, EventRow, **key._asdict())
    with naming(database):
        return TrialLog(
            unpack_points(row.points), tuple(map(unpack_action, actions)), events, trial
        )


def participant_progress(database: Database) -> list[ParticipantProgress]:
    """Everyone's progress, by code."""
    query = (
        select(
            _people.code,
            _people.group,
            func.count(_trials.showing).filter(_FINISHED),
            func.count(_trials.showing),
            func.coalesce(func.max(_trials.finished_at), ""),
            _people.excluded,
            func.count(_trials.showing).filter(_trials.excluded != ""),
        )
        .outerjoin(schema.trials, and_(_trials.participant == _people.id, _REAL))
        .group_by(_people.code)
        .order_by(_people.code)
    )
    with database.reading() as db:
        return list(map(ParticipantProgress._make, db.execute(query)))


def cells(database: Database) -> list[Cell]:
    """The state of every trial but practice, by code and then in the study's order of sets."""
    rows = _joined(database, _FINISHED, _trials.started_at != "")
    return [
        Cell(code, name, showing, "finished" if done else "started" if begun else "waiting", why)
        for code, name, showing, why, done, begun in rows
    ]


def answers_to(database: Database, name: str) -> list[tuple[Answer, str]]:
    """Every finished answer to a set, with the reason for its exclusion, or ""."""
    with database.reading() as db:
        row = find_set(db, database, name)
    columns = _trials.labels, _people.group, _trials.seconds, _trials.confidence
    rows = _joined(database, *columns, where=and_(_FINISHED, _trials.set == row.id))
    with naming(database):
        return [
            (Answer(row.name, code, showing, unpack_labels(labels, row.n_points), *rest), why)
            for code, _, showing, why, labels, *rest in rows
        ]


def contents(database: Database, progress: Progress = silent, *, logs: bool = True) -> Contents:
    """Everything, a few people to a transaction. Each person is as they were at one moment."""
    with database.reading() as db:
        ids = db.execute(select(_people.id).order_by(_people.id)).scalars().all()
    found = Contents(str(database.path))
    starts = range(0, len(ids), _PEOPLE_AT_ONCE)
    for start in track(starts, f"Reading {database.path.name}", progress):
        with database.reading() as db:
            for each in ids[start : start + _PEOPLE_AT_ONCE]:
                found.participants += fetch(db, ParticipantRow, id=each)
                found.trials += fetch(db, TrialRow, participant=each)
                if logs:
                    found.actions += fetch(db, ActionRow, participant=each)
                    found.events += fetch(db, EventRow, participant=each)
    with database.reading() as db:  # last, so that they cover whatever arrived meanwhile
        found.sets = all_sets(db)
        found.protocols = fetch(db, ProtocolRow)
        found.withdrawn = fetch(db, WithdrawnRow)
    return found


def all_sets(db: Connection) -> list[SetRow]:
    """Every set with its points, in the study's order."""
    return sorted(fetch(db, SetRow), key=lambda row: (row.position, row.name))


@contextmanager
def naming(database: Database) -> Iterator[None]:
    """Add the file's name to a complaint about its data."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{database.path}: {error}") from error


def _joined(
    database: Database, *columns: ColumnElement[Any], where: ColumnElement[bool] = _REAL
) -> list[Any]:
    reason = func.coalesce(func.nullif(_trials.excluded, ""), _people.excluded)
    query = (
        select(_people.code, _sets.name, _trials.showing, reason, *columns)
        .select_from(schema.trials.join(schema.participants).join(schema.sets))
        .where(_REAL, where)
        .order_by(_people.code, _sets.position, _sets.name, _trials.showing)
    )
    with database.reading() as db:
        return list(db.execute(query).all())


def _as_stored(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
