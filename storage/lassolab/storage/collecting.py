"""What a participant's window writes. Each call may be repeated, and is stored once."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

from sqlalchemy import Connection, func, select

from lassolab.core import InputError, Labels
from lassolab.core.limits import MAX_PARTICIPANTS
from lassolab.storage import schema
from lassolab.storage.database import Database
from lassolab.storage.errors import ConflictError
from lassolab.storage.packing import app_version, pack_labels
from lassolab.storage.reading import SetEntry, set_entries
from lassolab.storage.records import (
    ActionRow,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    TrialKey,
    TrialRow,
    now,
    stamp,
)
from lassolab.storage.rows import fetch, insert, put, study_row, update_study

# From the study's sets, and how many of the person's group hold each slot: their slot and trials.
Planner: TypeAlias = Callable[
    [list[SetEntry], Mapping[int, int]], tuple[int | None, list[TrialRow]]
]

# In milliseconds. The window would sooner say that a save is late, and try again.
_SAVE_BUSY_TIMEOUT = "busy_timeout = 2000"


def enrol(
    database: Database, person: ParticipantRow, protocol: ProtocolRow, plan: Planner
) -> ParticipantRow:
    """Store a person and their trials. Planning under the lock keeps two windows in balance."""
    people = schema.participants.c
    with database.writing(_SAVE_BUSY_TIMEOUT) as db:
        for known in fetch(db, ParticipantRow, code=person.code):
            if known.id == person.id:
                return known
            raise InputError(f"The code {person.code!r} is already in use in {database.path}.")
        if db.execute(select(func.count(people.id))).scalar_one() >= MAX_PARTICIPANTS:
            raise InputError(f"A study can have at most {MAX_PARTICIPANTS:,} participants.")
        taken = select(people.slot, func.count()).where(people.group == person.group)
        slots = db.execute(taken.where(people.slot.is_not(None)).group_by(people.slot)).all()
        slot, trials = plan(set_entries(db), dict(slots))
        person = person._replace(slot=slot)
        insert(db, [protocol], existing="keep")
        insert(db, [person])
        insert(db, trials)
        update_study(db, last_participant=person.id)
    return person


def append_action(database: Database, action: ActionRow) -> None:
    """Add to a trial's log, unless someone else has added to it since the caller read it."""
    key = TrialKey(*action[:3])
    with database.writing(_SAVE_BUSY_TIMEOUT) as db:
        trial = _trial(db, key)
        if fetch(db, ActionRow, **key._asdict(), number=action.number) == [action]:
            return
        _check_turn(trial, action.number)
        insert(db, [action])
        trial = trial._replace(
            n_actions=action.number + 1,
            canvas_width=action.canvas_width or trial.canvas_width,
            canvas_height=action.canvas_height or trial.canvas_height,
        )
        _advance(db, trial, action.elapsed)


def finish_trial(
    database: Database,
    key: TrialKey,
    labels: Labels,
    n_actions: int,
    seconds: float,
    confidence: int | None,
    timed_out: bool,
    canvas: tuple[int, int] | None,
) -> None:
    """Store the labels that a log of this length led to."""
    packed = pack_labels(labels)
    rating = None if confidence is None else int(confidence)
    with database.writing(_SAVE_BUSY_TIMEOUT) as db:
        trial = _trial(db, key)
        if (trial.labels, trial.n_actions, trial.confidence) == (packed, n_actions, rating):
            return
        _check_turn(trial, n_actions)
        if canvas is not None:
            trial = trial._replace(canvas_width=int(canvas[0]), canvas_height=int(canvas[1]))
        trial = trial._replace(
            labels=packed,
            stage="finished",
            finished_at=now(),
            confidence=rating,
            timed_out=bool(timed_out),
        )
        _advance(db, trial, float(seconds))


def add_pause(database: Database, pause: EventRow) -> None:
    """Note a gap in the work, and the time that the trial has had."""
    with database.writing(_SAVE_BUSY_TIMEOUT) as db:
        trial = _trial(db, TrialKey(*pause[:3]))
        insert(db, [pause], existing="keep")
        if not trial.finished:
            _advance(db, trial, pause.elapsed)


def set_aside(database: Database, participant: str) -> None:
    """Forget that this person was the last to work here."""
    with database.writing(_SAVE_BUSY_TIMEOUT) as db:
        if study_row(db).last_participant == participant:
            update_study(db, last_participant=None)


def _trial(db: Connection, key: TrialKey) -> TrialRow:
    for trial in fetch(db, TrialRow, **key._asdict()):
        return trial
    raise ConflictError("This participant is no longer in the study.")


def _check_turn(trial: TrialRow, n_actions: int) -> None:
    if trial.finished or trial.n_actions != n_actions:
        raise ConflictError(
            "This participant's work has been continued in another window. "
            "Close this one, and go on there."
        )


def _advance(db: Connection, trial: TrialRow, elapsed: float) -> None:
    trial = trial._replace(
        started_at=trial.started_at or stamp(datetime.now(UTC) - timedelta(seconds=elapsed)),
        seconds=max(trial.seconds or 0.0, elapsed),
        app_version=app_version(),
    )
    put(db, trial)
    update_study(db, last_participant=trial.participant)
