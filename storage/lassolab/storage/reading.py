"""Read a study. Rows are fetched in short transactions and unpacked after, so saves go on."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, and_, exists, func, select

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
from lassolab.storage.database import ConflictError, Database
from lassolab.storage.packing import unpack_action, unpack_labels, unpack_points, unpack_set
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    Contents,
    ParticipantRow,
    PauseRow,
    ProtocolRow,
    SetRow,
    TrialKey,
    TrialRow,
)

_Row = TypeVar("_Row", SetRow, ProtocolRow, ParticipantRow, TrialRow, ActionRow, PauseRow)

_TABLES: dict[type, Table] = {
    SetRow: schema.sets,
    ProtocolRow: schema.protocols,
    ParticipantRow: schema.participants,
    TrialRow: schema.trials,
    ActionRow: schema.actions,
    PauseRow: schema.pauses,
}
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
    pauses: list[PauseRow]
    trial: TrialRow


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


def fetch(db: Connection, kind: type[_Row], *conditions: ColumnElement[bool]) -> list[_Row]:
    """The rows of a table that meet the conditions, by key; sets come in the study's order."""
    table = _TABLES[kind]
    order = (_sets.position, _sets.name) if kind is SetRow else table.primary_key
    return list(
        map(kind._make, db.execute(select(table).where(*conditions).order_by(*order)).all())
    )


def of_trial(table: Table, key: TrialKey) -> ColumnElement[bool]:
    """The condition that a row belongs to a trial."""
    return and_(*(table.c[name] == value for name, value in key._asdict().items()))


def set_entries(db: Connection) -> list[SetEntry]:
    """Every set, in the study's order."""
    query = select(_sets.id, _sets.name, _sets.n_points, _sets.practice)
    return list(map(SetEntry._make, db.execute(query.order_by(_sets.position, _sets.name))))


def find_participant(db: Connection, database: Database, code: str) -> ParticipantRow:
    """The person with a code that the user typed."""
    for person in fetch(db, ParticipantRow, _people.code == _as_stored(code)):
        return person
    raise InputError(f"{database.path} has no participant {code!r}.")


def find_set(db: Connection, database: Database, name: str) -> SetRow:
    """The set with a name that the user typed."""
    for row in fetch(db, SetRow, _sets.name == _as_stored(name)):
        return row
    raise InputError(f"{database.path} has no set {name!r}.")


def find_trial(db: Connection, database: Database, code: str, name: str, showing: int) -> TrialRow:
    """The trial that the user named."""
    key = TrialKey(
        find_participant(db, database, code).id, find_set(db, database, name).id, showing
    )
    for trial in fetch(db, TrialRow, of_trial(schema.trials, key)):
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


def seed(database: Database) -> int:
    """The seed that the study was made with."""
    with database.reading() as db:
        return int(db.execute(select(schema.study.c.seed)).scalar_one())


def protocol(database: Database, version: str | None = None) -> ProtocolRow:
    """A version of the protocol, or else the current one."""
    wanted = version or select(schema.study.c.protocol).scalar_subquery()
    with database.reading() as db:
        return fetch(db, ProtocolRow, schema.protocols.c.id == wanted)[0]


def participant(database: Database, code: str) -> ParticipantRow | None:
    """The person with this code, if there is one."""
    with database.reading() as db:
        return next(iter(fetch(db, ParticipantRow, _people.code == _as_stored(code))), None)


def interrupted(database: Database) -> ParticipantRow | None:
    """The person who worked on this file last, if they have trials left."""
    last = _people.id == select(schema.study.c.last_participant).scalar_subquery()
    unfinished = exists().where(_trials.participant == _people.id, ~_FINISHED)
    with database.reading() as db:
        return next(iter(fetch(db, ParticipantRow, last, unfinished, _people.excluded == "")), None)


def trials_of(database: Database, participant: str) -> list[TrialRow]:
    """A person's trials, in the order of showing."""
    with database.reading() as db:
        rows = fetch(db, TrialRow, _trials.participant == participant)
    return sorted(rows, key=lambda trial: trial.position or 0)


def trial_log(database: Database, key: TrialKey) -> TrialLog:
    """A trial, its points and all that was done in it."""
    with database.reading() as db:
        trials = fetch(db, TrialRow, of_trial(schema.trials, key))
        if not trials:
            raise ConflictError("This participant is no longer in the study.")
        points = db.execute(select(_sets.points).where(_sets.id == key.set)).scalar_one()
        actions = fetch(db, ActionRow, of_trial(schema.actions, key))
        pauses = fetch(db, PauseRow, of_trial(schema.pauses, key))
    with naming(database):
        return TrialLog(
            unpack_points(points), tuple(map(unpack_action, actions)), pauses, trials[0]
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
        some = ids[start : start + _PEOPLE_AT_ONCE]
        with database.reading() as db:
            found.participants += fetch(db, ParticipantRow, _people.id.in_(some))
            found.trials += fetch(db, TrialRow, _trials.participant.in_(some))
            if logs:
                found.actions += fetch(db, ActionRow, schema.actions.c.participant.in_(some))
                found.pauses += fetch(db, PauseRow, schema.pauses.c.participant.in_(some))
    with database.reading() as db:  # last, so that they cover whatever arrived meanwhile
        found.sets = fetch(db, SetRow)
        found.protocols = fetch(db, ProtocolRow)
        found.withdrawn = withdrawn_ids(db)
    return found


def withdrawn_ids(db: Connection) -> list[str]:
    """The ids that may never come back."""
    return sorted(db.execute(select(schema.withdrawn.c.id)).scalars())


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
